import bz2
import re
from collections import Counter

import pytest
from corpus import dump, page

from disrex.common.errors import UserError
from disrex.dataset_script.documents import read_documents, read_sentences
from disrex.dataset_script.readers.wikitext import render_wikitext

ARTICLE = """{{Short description|A city}}
{{Infobox settlement
| name = Ulm {{flag|Germany}}
|}}
[[File:Ulm.jpg|thumb|The [[minster]] of Ulm.

It is tall.]]
'''Ulm''' ({{IPA-de|ʊlm}}; {{lang-la|Ulma}}) is a [[city]] on the
[[Danube|Danube river]].<ref name="a">{{cite web|title=A book.}}</ref><ref name="a" />{{A note}} <!-- A remark. -->

== History ==
{| class="wikitable"
|+ A caption.
|-
| A cell. ||
{|
| An inner cell.
|}
|}
* A list item.
<gallery>
Ulm.jpg|A view.
</gallery>
[https://example.org AT&amp;T] left [[Bavaria]]n soil.{{citation needed|date=May 2020}}
It has {{Population|Ulm}} people.
__NOTOC__
[[Category:Cities.]] [[Luokka:Kaupungit.]]
[[de:Ulm]]
"""


def read(tmp_path, content, language="en"):
    (tmp_path / "dump").write_text(content, encoding="utf-8")
    tally = Counter()
    return list(read_sentences(tmp_path / "dump", language, tally)), tally


def test_an_article_gives_its_prose_and_no_sentence_with_a_hole(tmp_path):
    sentences, tally = read(tmp_path, dump([page("Ulm", ARTICLE)]))
    assert sentences == [("Ulm (Ulma) is a city on the Danube river.", "Ulm"), ("AT&T left Bavarian soil.", "Ulm")]
    assert tally["skipped: unknown template or formula"] == 1


@pytest.mark.parametrize(
    ("language", "wikitext", "text"),
    [
        ("en", "Born {{birth date|df=y|1879|03|14}} in {{nowrap|[[Ulm|U=lm]]}}.", "Born 14 March 1879 in U=lm."),
        (
            "en",
            "{{As of|2020|5}}, it is {{convert|1200|to|1300|km2|sqmi}}.",
            "As of May 2020, it is 1,200 to 1,300 km².",
        ),
        ("en", "{{nihongo|Tokyo|東京|Tōkyō}} is {{lang|fr|''la ville''}}{{'s}}.", "Tokyo (東京) is la ville's."),
        ("en", "Write <nowiki>[[a]] ''b''</nowiki> for 3 m<sup>2</sup>.", "Write [[a]] ''b'' for 3 m²."),
        ("en", "{|\n| A cell.\n{{end}}\nIt lies in [[Germany]].", "It lies in Germany."),
        ("fr", "Né le {{date|14|3|1879}}, au {{s-|XIX|e}}.", "Né le 14 mars 1879, au XIXe siècle."),
        ("fr", "Le {{1er|mai}}, {{unité|1200.5|km|2}} et {{formatnum:9000}}.", "Le 1er mai, 1 200,5 km² et 9 000."),
        ("fr", "L'''algèbre'' ({{lang-en|algebra}}) de l''''Ulm'''.", "L'algèbre (algebra) de l'Ulm."),
        (
            "es",
            "Nació el {{fecha|14|3|1879}}, en el {{siglo|19||s}}.",
            "Nació el 14 de marzo de 1879, en el siglo XIX.",
        ),
        ("es", "Mide 3{{esd}}km.[[Archivo:A.png|miniatura|Un pie.]]{{cita requerida}}", "Mide 3 km."),
        ("de", "Ulm ({{enS|Ulm}}) liegt auf {{Höhe|1478.5|DE-NHN}}.", "Ulm (englisch Ulm) liegt auf 1.478,5 m."),
        ("de", "Am {{Datum|14|3|1879}} kam er.[[Datei:A.jpg|mini|Ein Bild.]]", "Am 14. März 1879 kam er."),
        ("it", "[[Immagine:A.jpg|Una foto.]]{{lang|de|Ulm}} è bella.\n[[Categoria:Città]]", "Ulm è bella."),
    ],
)
def test_inline_markup_leaves_its_words(language, wikitext, text):
    assert render_wikitext(wikitext, language) == text


@pytest.mark.parametrize(
    ("language", "wikitext", "text"),
    [
        ("fr", "À {{unité|3|à=5.5|km}} ou {{unité|3|et|5|km|2}}.", "À 3 à 5,5 km ou 3 et 5 km²."),
        ("fr", "De {{dunité|3|5|m}}, à {{unité|9|m||s|-1}}.", "De 3 × 5 m, à 9 m s⁻¹."),
        ("fr", "Du {{sp|XII|e|jusqu'au|XIV|e}}.", "Du XIIe jusqu'au XIVe siècles."),
        ("it", "Ha {{formatnum:12500}} abitanti su {{formatnum:3.5}} km².", "Ha 12.500 abitanti su 3,5 km²."),
        ("sv", "Den har {{formatnum:12500.5}} invånare.", "Den har 12 500,5 invånare."),
        ("hi", "{{formatnum:1250000}} लोग हैं।", "12,50,000 लोग हैं।"),
        ("sgs", "Ī {{formatnum:12500}} žmuoniu.", "Ī 12500 žmuoniu."),
        ("en", "It is {{convert|3|to about|5|km}} or {{convert|5|ft|6|in|m}}.", "It is 3 to about 5 km or 5 ft 6 in."),
        ("en", "{{ill|de|Karl Wend}} met {{ill|Ana Brel|sl|Ana B.}}.", "Karl Wend met Ana Brel."),
        ("en", "'''Ulm''' {{IPA|de|ʊlm}} is ''old''.", "Ulm is old."),
        ("en", "Ana met\n<!-- Who? -->\n{{citation needed}}\n<ref>A.</ref>\nIvo in Graz.", "Ana met Ivo in Graz."),
        ("en", "{{Infobox\n|a=b}} '''iPod''' is a [[Star Trek: Voyager]] prop.", "iPod is a Star Trek: Voyager prop."),
        ("zh", "-{乌尔姆}-是城市。__無目錄__", "乌尔姆是城市。"),
        ("hy", "Ուլմը քաղաք է։", "Ուլմը քաղաք է։"),
        ("ka", "{{ინფოდაფა\n|a=b}}\nულმი ქალაქია.", "ულმი ქალაქია."),
    ],
)  # fmt: skip
def test_no_word_is_lost_or_added(language, wikitext, text):
    assert render_wikitext(wikitext, language) == text


@pytest.mark.parametrize(
    "holed",
    [
        "{{Nihongo foot\n|Sky Lantern\n|空の灯\n}} is a game.",
        "{{Game title\n|name=Sky Lantern\n}} is a game.",
        "{{Game title|Sky Lantern}}\nis a game.",
        "{{fb|CRO}} beat Chile.",
        "{{cr|IND}} beat Kenya.",
        "Ana met\n{{person|Karl}}\nWend in Graz.",
        "Ana sailed on {{Clearwater}} to {{Tocantins}}.",
        "It began on {{opening|date=1 May}} in Graz.",
        "It is pronounced {{IPA-de|ʊlm}} there.",
        "It means {{lang|de|a=b}} there.",
        "Its sign is [[File:Sign.svg|20px]] on maps.",
        "It means [[wikt:town]] there.",
        "Ana said <blockquote>Go. Now.</blockquote> and left.",
        "Ana said {{quote|Go. Now.}} and left.",
        "Ana asked <quiz>Who? Me.</quiz> in Graz.",
        "The sum is\n:<math>a</math>\nwhere nothing is known.",
    ],
)
@pytest.mark.parametrize("space", [" ", "\n", "\n\n"])
def test_a_sentence_with_a_hole_is_skipped_and_its_neighbours_stay(tmp_path, holed, space):
    sentences, _ = read(tmp_path, dump([page("Ivo", space.join(["Ivo was born in [[Split]].", holed, "He retired."]))]))
    assert [sentence.text for sentence in sentences] == ["Ivo was born in Split.", "He retired."]


def test_an_argument_that_may_add_words_is_not_ignored(tmp_path):
    sentences, _ = read(tmp_path, dump([page("Ulm", "Il est à {{unité|3|jusque=5|km}}. Il est vieux.")]), "fr")
    assert [sentence.text for sentence in sentences] == ["Il est vieux."]


@pytest.mark.parametrize("opening", ["{{table top}}", "{{table top\n|width=3}}", "{| class=a"])
@pytest.mark.parametrize("closing", ["|}", "{{end}}"])
def test_a_table_is_no_prose_whatever_opens_and_closes_it(opening, closing):
    table = f"{opening}\n|-\n| 1 ||\nA cell.\n\nIt goes on.\n{{{{mark}}}}\nAnd on.\n|-\n|\nThe last cell.\n{closing}"
    assert render_wikitext(f"Before.\n{table}\nAfter.", "en") == "Before.\nAfter."
    second = "{{table top}}\n|-\n|\nA cell.\n{{end}}"
    assert render_wikitext(f"{table}\nBetween.\n{second}\nAfter.", "en") == "Between.\nAfter."


def test_files_and_categories_go_by_the_names_in_the_header(tmp_path):
    names = '<namespace key="6" case="first-letter">Tập tin</namespace><namespace key="14">Thể loại</namespace>'
    text = "[[tập_tin:Ulm.xyz|Một ảnh.]]Ulm là thành phố.[[Thể loại: Đức|Ulm]] Nó cổ.[[Alias:Đức]]"
    content = dump([page("Ulm", text)]).replace("<namespaces>", f"<namespaces>{names}")
    assert [sentence.text for sentence in read(tmp_path, content, "vi")[0]] == ["Ulm là thành phố.", "Nó cổ."]


def test_what_is_no_article_is_counted_under_its_reason(tmp_path):
    pages = [
        page("Talk:Ulm", "Some talk.", namespace=1),
        page("Template:Ulm", "From an old dump.", namespace=None),
        page("Ulm: A City", "From an old dump.", namespace=None),
        page("Ulma", "#WEITERLEITUNG [[Ulm]]"),
        page("Stub", "{{stub}}"),
        page("Deep", "{{a|" * 5_000),
    ]
    sentences, tally = read(tmp_path, dump(pages))
    assert sentences == [("From an old dump.", "Ulm: A City")]
    reasons = {"not an article": 2, "redirect": 1, "no text": 1, "nested too deeply": 1}
    assert tally == {"documents": 1, "sentences": 1} | {f"skipped: {reason}": n for reason, n in reasons.items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit",
    [
        "<ref>",
        "<a ",
        "]]",
        "[http://a",
        "( ",
        "a'''",
        "\n[[a:b]] x",
        ". {{x}} a",
        "[ ,",
        "\n|a",
        "-{",
        "a[[File:b]]",
        "__A",
    ],
)
def test_unbalanced_markup_at_a_pages_full_size_does_not_hang(unit):
    assert render_wikitext("Ulm is old.\n\n" + unit * (2**20 // len(unit)), "en").startswith("Ulm is old.")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (dump([page("Ulm", "Old.")]).removesuffix("</mediawiki>\n"), "dump is cut off"),
        (dump([page("Ulm", "Old.")]).replace("</text>", ""), "damaged in the page 'Ulm'"),
        ('<?xml version="1.0"?>\n<feed></feed>', "not a MediaWiki dump"),
        ('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "x">]>' + dump([page("A", "B")]).replace("B", "&e;"), "entity"),
    ],
)
def test_a_broken_dump_is_refused(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("pattern", "language"),
    [
        ("xml-gensim/*", "en"),
        ("xml-ids-mannheim/*", "de"),
        ("xml-maain/*", "fr"),
        *((f"xml-pignlproc/{language}*", language) for language in ("en", "fr")),
        *((f"xml-dbpedia-minidumps/{language}/*", language) for language in ("en", "fr", "es", "de")),
    ],
)
def test_real_dumps_give_clean_sentences(shared, pattern, language):
    paths = list((shared / "formats").glob(pattern))
    assert paths
    for path in paths:
        tally = Counter()
        sentences = [sentence.text for sentence in read_sentences(path, language, tally)]
        pages = (bz2.decompress if path.suffix == ".bz2" else bytes)(path.read_bytes()).count(b"<page>")
        assert (
            pages
            == sum(tally[f"skipped: {why}"] for why in ("redirect", "not an article", "no text")) + tally["documents"]
        )
        assert len(sentences) > 0.97 * tally["sentences"] > 50
        residue = re.compile(
            r"<ref|\{\||\|\}|\|\||thumb\||\d+px|''|&\w+;|==|^(Categor\w+|Kategorie|Catégorie):|\( ?[,;]"
        )
        assert len(list(filter(residue.search, sentences))) <= len(sentences) / 2_000


def test_the_real_dump_that_is_cut_off_says_so(shared):
    with pytest.raises(UserError, match=r"testdata_en\.bz2 is cut off"):
        list(read_documents(shared / "formats/xml-wp2txt/testdata_en.bz2"))
