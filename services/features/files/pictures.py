"""A picture made small enough for a model or a page, and stripped of where it was taken."""

import io

SIDE = 1568  # models scale anything larger down themselves
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP")
MAX_PIXELS = 80_000_000


def as_jpeg(data: bytes, side: int = SIDE) -> bytes | None:
    """None for what is no picture, or cannot be read."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                return None
            opened.thumbnail((side, side))
            upright = ImageOps.exif_transpose(opened).convert("RGBA")
    except Exception:  # a damaged file can fail in any way
        return None
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    flat.save(out := io.BytesIO(), "JPEG", quality=85)
    return out.getvalue()
