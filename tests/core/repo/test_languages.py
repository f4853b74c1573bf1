import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.repo.languages import language_of
from core.repo.source import Source

JAVASCRIPT = """\
// Prices.
export const RATE = 0.2;
export default class Cart {
  items = [];
  onClick = () => { this.total() };
  async total(
    net) {
    const inner = 1;
    return [net, 'a'];
  }
}
const half = (n) => {
  return n / 2;
};
Cart.prototype.clear = function () {};
function* each() {}
"""
TYPESCRIPT = """\
export interface Item { price: number }
type Id = string;
export abstract class Cart<T> {
  private items: T[] = [];
  total(net: number): number {
    const inner = 1;
    return net;
  }
}
"""
GO = """\
package shop

const Rate = 0.2

type Cart[T any] struct {
\tItems []T
}

func (c *Cart[T]) Total(net int) int {
\tvar inner = 1
\treturn net
}

func (p Price) Half() {}

func New() *Price { return nil }
"""
JAVA = """\
package shop;

public class Cart {
    private int items = 0;

    Cart() {}

    @Override
    public int total(int net) {
        int inner = 1;
        return net;
    }

    enum Kind { BIG }
}
"""
RUST = """\
const RATE: f32 = 0.2;

pub struct Cart<T> {
    items: Vec<T>,
}

impl<T> Sum for Cart<T> {
    pub fn total(&self, net: u32) -> u32 {
        let inner = 1;
        println!("{}", net + 1);
        net
    }
}
"""
C = """\
#define RATE 2
typedef struct {
    int items;
} Cart;
static int prices[3] = {1, 2, 3};
int declared(void);

static char *
total(Cart *cart, int net)
{
    int inner = 1;
    return "a";
}
"""
CPP = """\
namespace shop {
template <typename T>
class Cart : public Base {
 public:
  explicit Cart(int size) : items(size) {}
  int declared() const;
  bool operator==(const Cart& other) const { return true; }
 private:
  T* items;
};

template <typename T>
const std::string& Cart<T>::total(int net) const {
  int inner = 1;
  return name;
}
using Price = int;
}
"""
CPP_ELEMENTS = "Cart 2-10, Cart.Cart 5, Cart.declared 6, Cart.operator== 7, Cart.items 9, Cart.total 12-16, Price 17"
RUBY = """\
module Shop
  RATE = 0.2

  class Tax::Cart < Base
    attr_reader :items

    def self.build = new

    def total(gross,
              net)
      inner = 1
      net
    end
  end
end
"""
FILES = {"a.cpp": CPP, "a.h": CPP, "b.h": C, "a.rb": RUBY}
FILES |= {"a.js": JAVASCRIPT, "a.ts": TYPESCRIPT, "a.go": GO, "A.java": JAVA, "a.rs": RUST, "a.c": C}


@pytest.mark.parametrize(
    ("path", "elements"),
    [
        ("a.js", "RATE 2, Cart 3-11, Cart.items 4, Cart.onClick 5, Cart.total 6-10, half 12-14, clear 15, each 16"),
        ("a.ts", "Item 1, Item.price 1, Id 2, Cart 3-9, Cart.items 4, Cart.total 5-8"),
        ("a.go", "Rate 3, Cart 5-7, Cart.Items 6, Cart.Total 9-12, Price.Half 14, New 16"),
        ("A.java", "Cart 3-15, Cart.items 4, Cart.Cart 6, Cart.total 8-12, Cart.Kind 14, Cart.Kind.BIG 14"),
        ("a.rs", "RATE 1, Cart 3-5, Cart.items 4, Cart 7-13, Cart.total 8-12"),
        ("a.c", "RATE 1, Cart 2-4, prices 5, declared 6, total 8-13"),
        ("b.h", "RATE 1, Cart 2-4, prices 5, declared 6, total 8-13"),
        ("a.cpp", CPP_ELEMENTS),
        ("a.h", CPP_ELEMENTS),
        ("a.rb", "Shop 1-15, Shop.RATE 2, Shop.Tax.Cart 4-14, Shop.Tax.Cart.build 7, Shop.Tax.Cart.total 9-13"),
    ],
)
def test_elements_have_dotted_names_and_their_real_lines(path, elements):
    outline = Source(path, FILES[path].encode()).outline
    assert outline.parses
    descriptions = [f"{element.name} {str(element).removeprefix(f'{path}:')}" for element in outline.elements]
    assert ", ".join(descriptions) == elements


@pytest.mark.parametrize("path", FILES)
def test_a_skeleton_has_the_signatures_and_not_the_bodies(path):
    source = Source(path, FILES[path].encode())
    skeleton = "\n".join(source.lines[number - 1] for number in sorted(source.outline.skeleton))
    assert "total(" in skeleton.lower()
    assert "net" in skeleton
    assert "inner" not in skeleton


@pytest.mark.parametrize("path", FILES)
def test_the_index_finds_the_definitions_without_parsing(path):
    definitions = language_of(path).definition.finditer(b"\n" + FILES[path].encode())
    names = {match[match.lastindex].decode().lower() for match in definitions}
    assert "total" in names
    assert names.isdisjoint({"inner", "declared"})


@pytest.mark.parametrize("path", FILES)
def test_an_edit_that_breaks_the_syntax_is_told_from_one_that_does_not(path):
    language = language_of(path)
    before = FILES[path].encode()
    assert language.new_syntax_error(before, before.replace(b"inner = 1", b"inner = 2")) is None
    assert "line" in language.new_syntax_error(before, before.replace(b"inner = 1", b"inner = (1"))


def test_in_a_file_that_macros_make_unreadable_only_lost_brackets_count():
    language = language_of("a.c")
    before = b"void f(void) {\n  EACH(a, b) run(a);\n}\n"
    assert not Source("a.c", before).outline.parses
    assert language.new_syntax_error(before, before.replace(b"}", b"EACH(c, d) run(c);\n}")) is None
    assert language.new_syntax_error(before, before.replace(b"}", b"")) == "unbalanced brackets"


def normalise_alike(path, one, other):
    language = language_of(path)
    return language.normalise(one.encode(), docstrings=False) == language.normalise(other.encode(), docstrings=False)


@pytest.mark.parametrize("path", FILES)
def test_comments_and_layout_do_not_change_the_meaning_but_code_does(path):
    text = FILES[path]
    commented = "inner   =   1 # One." if path == "a.rb" else "inner   =   /* one */ 1"
    last_line = "# The end." if path == "a.rb" else "// The end."
    assert normalise_alike(path, text, text.replace("inner = 1", commented) + f"\n{last_line}\n")
    assert not normalise_alike(path, text, text.replace("inner = 1", "inner = 2"))


@pytest.mark.parametrize(
    ("path", "one", "other", "equal"),
    [
        ("a.js", "f('a', [1, 2]);", 'f("a", [1, 2,],)', True),
        ("a.js", "f('a  b')", "f('a b')", False),
        ("a.js", "x = [1,,2]", "x = [1,2]", False),
        ("a.js", "x = `${a + 1}`", "x = `${a - 1}`", False),
        ("a.js", "function f() { return\n1 }", "function f() { return 1 }", False),
        ("a.go", "//go:build linux\npackage a", "//go:build darwin\npackage a", False),
        ("a.rs", "fn f() { m!(a + b); }", "fn f() { m!(a - b); }", False),
        ("a.rs", "fn f() { g((a,)) }", "fn f() { g((a)) }", False),
        ("a.rs", "fn f() { g(); }", "fn f() { g() }", False),
        ("a.cpp", 'auto s = R"(a  b)";', 'auto s = R"(a b)";', False),
        ("a.rb", "x = <<~A\n  a  b\nA\n", "x = <<~A\n  a b\nA\n", False),
        ("a.rb", "x = /a #{b} c/", "x = /a #{b}c/", False),
        ("a.rb", "f -1", "f - 1", False),
        ("a.rb", "a\nb", "a b", False),
        ("a.rb", "# frozen_string_literal: true\nx = 1", "x = 1", False),
        ("a.c", "#define N 1\n", "#define N 2\n", False),
        ("a.c", "char c = 'a';", "char c = 'b';", False),
    ],
)
def test_only_what_cannot_matter_is_normalised_away(path, one, other, equal):
    assert normalise_alike(path, one, other) == equal


@given(st.sampled_from(sorted(FILES)), st.integers(0, 250), st.integers(0, 40), st.text('(){}"\n;a/*', max_size=4))
def test_a_damaged_file_still_has_elements_within_its_lines(path, start, length, junk):
    source = Source(path, (FILES[path][:start] + junk + FILES[path][start + length :]).encode())
    for element in source.outline.elements:
        assert 1 <= element.start <= element.header[0] <= element.end <= len(source.lines)
    assert source.outline.elements
