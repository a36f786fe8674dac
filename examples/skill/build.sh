#!/bin/sh
cd "$(dirname "$0")" && clang --target=wasm32-wasi -O2 -s word_count.c -o "${1:-word-count.wasm}"
