"""Makes a picture small enough for a model or a page, and strips metadata such as its location."""

import io
import re
from typing import TYPE_CHECKING

from gofer.services.base.documents.document import (
    MAX_SCANS,
    Scan,
    Source,
    damaged,
    no_such_page,
)
from gofer.services.base.errors import GoferError

if TYPE_CHECKING:
    from PIL.Image import Image

SIDE = 1568  # Models scale anything larger down themselves.
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
MAX_PIXELS = 80_000_000
_BEGINNINGS = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|II\*\0|MM\0\*|\0...ftypavi[fs]",
    re.DOTALL,
)
_HEIC = re.compile(rb"\0...ftyp(he[iv][cxms]|m[is]f1)", re.DOTALL)


def is_picture(data: bytes) -> bool:
    return bool(_BEGINNINGS.match(data) or _HEIC.match(data))


def scans(source: Source) -> list[Scan]:
    """A TIFF file, such as a fax, may have many pages. Any other picture is one."""
    opened = _opened(source.name, source.data)
    pages = getattr(opened, "n_frames", 1) if opened.format == "TIFF" else 1
    if source.first_page > pages:
        raise no_such_page(source.name, pages)
    found: list[Scan] = []
    for page in range(source.first_page, pages + 1):
        opened.seek(page - 1)
        is_wanted = len(found) < MAX_SCANS
        # Scaling changes a picture in place, which would spoil the next page.
        frame = opened.copy() if is_wanted and pages > 1 else opened
        found.append(Scan(page, encoded(frame) if is_wanted else None))
    return found


def as_jpeg(name: str, data: bytes, side: int = SIDE) -> bytes:
    return encoded(_opened(name, data), side)


def encoded(picture: "Image", side: int = SIDE) -> bytes:
    from PIL import Image, ImageOps

    if picture.mode.startswith("I;16"):  # Converting it directly would turn most greys white.
        picture = picture.convert("I").point(lambda level: level / 256).convert("L")
    elif picture.mode in ("1", "P"):  # These are scaled by dropping pixels, and so thin strokes.
        picture = picture.convert("L" if picture.mode == "1" else "RGBA")
    picture.thumbnail((side, side))
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    flat.save(out := io.BytesIO(), "JPEG", quality=85)
    return out.getvalue()


def _opened(name: str, data: bytes) -> "Image":
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # The limit is checked below.
    try:
        opened = Image.open(io.BytesIO(data), formats=FORMATS)
    except OSError:
        if _BEGINNINGS.match(data):
            raise damaged(name) from None
        kind = "a format, HEIC," if _HEIC.match(data) else "a format"
        message = f"{name} is a picture in {kind} that Gofer cannot open."
        raise GoferError("unreadable", message, fix="Ask for it as JPEG or PNG.") from None
    if opened.format in ("JPEG", "MPO"):
        opened.draft(None, (2 * SIDE, 2 * SIDE))  # A large photo is then decoded at a smaller size.
    if opened.width * opened.height > MAX_PIXELS:
        message = f"{name} was not read: it has over {MAX_PIXELS // 10**6} million pixels."
        raise GoferError("too_large", message)
    return opened
