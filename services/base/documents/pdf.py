"""A program that reads a PDF from standard input and writes its text to standard output."""

import logging
import sys
from io import BytesIO

from pypdf import PdfReader
from pypdf.errors import FileNotDecryptedError

MAX_PAGES = 300

if __name__ == "__main__":
    logging.disable()
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    try:
        pages = PdfReader(BytesIO(sys.stdin.buffer.read())).pages
        texts = [page.extract_text() for page in pages[:MAX_PAGES]]
    except FileNotDecryptedError:
        sys.exit("it needs a password")
    except Exception as error:
        sys.exit(f"it is damaged ({type(error).__name__})")
    if len(pages) > MAX_PAGES:
        texts.append(f"[cut: only {MAX_PAGES} of {len(pages)} pages were read]")
    sys.stdout.buffer.write("\n\n".join(texts).encode(errors="replace"))
