"""Joins the lines of format=flowed text (RFC 3676), which its sender wrapped only for the way."""


def unwrapped(text: str, *, delete_space: bool) -> str:
    """A line that ends in a space goes on in the next, unless that is quoted to another depth."""
    paragraphs: list[tuple[int, list[str]]] = []
    goes_on = False
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        is_separator = words == "-- "
        if goes_on and depth == paragraphs[-1][0] and not is_separator and words:
            pieces = paragraphs[-1][1]
            pieces[-1:] = [pieces[-1][:-1] if delete_space else pieces[-1], words]
        else:
            paragraphs.append((depth, [words]))
        goes_on = words.endswith(" ") and not is_separator and bool(words.strip())
    return "\n".join(_line(depth, "".join(pieces)) for depth, pieces in paragraphs)


def _line(depth: int, words: str) -> str:
    if depth:
        return f"{'>' * depth} {words}".rstrip()
    # The space that set the sender's own ">" apart from a quote's stays.
    return f" {words}" if words.startswith(">") else words
