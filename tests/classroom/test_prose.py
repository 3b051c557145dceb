"""Markdown as HTML."""

from bs4 import BeautifulSoup

from lifeteach_tools.classroom.prose import as_html


def test_a_students_text_stays_text():
    typed = r"<b>a</b> [b](page.html) ![c](c.png) $\text{<i>} x \le \href{page.html}{y}$ $\frac{$"
    page = BeautifulSoup(as_html(typed), "html.parser")
    assert not page.select("b, a, img, i, [href]") and "<b>a</b>" in page.text
    assert "≤" in page.math.text and page.code.text == r"$\frac{$"


def test_aligned_equations_go_on_lines_of_their_own():
    page = BeautifulSoup(
        as_html(r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$"), "html.parser"
    )
    assert [row.text for row in page.select("mtr")] == ["a=b", "c=d"]
