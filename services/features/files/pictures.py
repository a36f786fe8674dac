"""Makes a picture small enough for a model or a page, and strips metadata such as its location."""

import io

SIDE = 1568  # Models scale anything larger down themselves.
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP")
MAX_PIXELS = 80_000_000


def as_jpeg(data: bytes, side: int = SIDE) -> bytes | None:
    """Returns None if the data is not a picture that can be read."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                return None
            opened.thumbnail((side, side))
            upright = ImageOps.exif_transpose(opened).convert("RGBA")
    except Exception:  # A damaged file can fail in any way.
        return None
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    flat.save(out := io.BytesIO(), "JPEG", quality=85)
    return out.getvalue()
