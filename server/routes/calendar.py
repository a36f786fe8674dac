"""Calendars."""

from fastapi import APIRouter

router = APIRouter()
link = APIRouter(include_in_schema=False)
