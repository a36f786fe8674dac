from web import generate_types


def test_the_committed_types_of_the_page_match_the_routes():
    fresh = generate_types.generate(generate_types.built_in_document())
    is_fresh = generate_types.TARGET.read_text(encoding="utf-8") == fresh
    assert is_fresh, "Run `uv run python web/generate_types.py`, and commit the result."
