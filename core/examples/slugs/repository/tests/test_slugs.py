from blog.slugs import address, slugify


def test_words_are_joined_by_hyphens():
    assert slugify("Hello World") == "hello-world"


def test_punctuation_is_dropped():
    assert slugify("What's new?") == "whats-new"


def test_a_hyphen_in_the_title_stays():
    assert slugify("A well-known trick") == "a-well-known-trick"


def test_an_address_has_the_year():
    assert address(2024, "Hello") == "/2024/hello"
