from core.bench.places import edited_places


def test_an_insertion_is_at_the_same_place_with_or_without_context():
    header = b"--- a/a.py\n+++ b/a.py\n"
    with_context = edited_places(header + b"@@ -7,2 +7,3 @@\n a\n+b\n c\n")
    assert [place.line for place in with_context] == [7.5]
    assert edited_places(header + b"@@ -7,0 +8 @@\n+b\n") == with_context
