"""What the pages share."""

import re

from disrex.common.pages import page_templates, stylesheet

HIGHLIGHT = '{% from "pages/highlight.html.jinja" import highlight %}{{ highlight(text, head, tail) }}'


def test_highlighted_text_stays_text(tmp_path):
    shown = page_templates(tmp_path).from_string(HIGHLIGHT).render(text="<b> & 😀 Ulm", head=[8, 11], tail=[0, 3])
    assert shown == '<mark class="tail" dir="auto">&lt;b&gt;</mark> &amp; 😀 <mark class="head" dir="auto">Ulm</mark>'


def test_a_name_inside_the_other_has_both_roles(tmp_path):
    shown = page_templates(tmp_path).from_string(HIGHLIGHT).render(text="Ulm Minster", head=[0, 11], tail=[0, 3])
    assert re.findall(r'class="(.*?)" dir="auto">(.*?)<', shown) == [("head tail", "Ulm"), ("head", " Minster")]


def test_a_page_holds_the_stylesheet_and_escapes_its_title(tmp_path):
    (tmp_path / "base.html.jinja").write_text(
        '{% extends "pages/base.html.jinja" %}{% block title %}{{ name }}{% endblock %}'
    )
    page = page_templates(tmp_path).get_template("base.html.jinja").render(name="</title>")
    assert f"<style>{stylesheet()}</style>" in page and "mark.head" in page
    assert "<title>&lt;/title&gt; · disrex</title>" in page


def test_the_rules_for_a_notebook_touch_only_our_marks(tmp_path):
    rules = page_templates(tmp_path).get_template("pages/highlight.css").render()
    selectors = re.sub(r"/\*.*?\*/|\{.*?\}|,", " ", rules, flags=re.DOTALL).split()
    assert set(selectors) == {"mark.head", "mark.tail", "mark.head.tail"} and "var(" not in rules
