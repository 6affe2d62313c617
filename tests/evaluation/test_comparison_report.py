import lxml.html

from omgim.evaluation.comparison import Entry, compare
from omgim.evaluation.report import render_report
from omgim.evaluation.scores import score

MARKUP = '"><script>alert(1)</script> &amp; {{ 7 * 7 }}'
REFERENCES = [f"the number is {number} today" for number in range(30)]


def comparison(systems, references=REFERENCES):
    facts = {"architecture": "t5", "parameters": 9, "steps": None, "backend": "transformers", "num_beams": 4}
    entries = [
        Entry(name, score(outputs, references, references, "en") | facts | {"sentences_per_second": 1}, outputs)
        for name, outputs in systems.items()
    ]
    return compare(entries, [(text, text) for text in references], "en")


def test_each_model_is_tested_against_those_before_it():
    result = comparison({"bad": ["no idea"] * 30, "good": REFERENCES, "bad again": ["no idea"] * 30})
    assert [(d["model"], d["baseline"], d["verdict"]) for d in result["differences"]] == [
        ("good", "bad", "better"),
        ("bad again", "bad", "no better"),
        ("bad again", "good", "worse"),
    ]
    assert (result["sentences_that_differ"], len(result["examples"])) == (30, 20)


def test_the_widest_disagreement_comes_first_and_agreement_is_left_out():
    other = [REFERENCES[0] + " ok", "", *REFERENCES[2:]]
    examples = comparison({"a": REFERENCES, "b": other})["examples"]
    assert [example["sentence"] for example in examples] == [2, 1]
    assert examples[0]["chrf"] == [100, 0]


def test_the_report_keeps_text_as_text_and_fetches_nothing():
    result = comparison({MARKUP: [f"{MARKUP} new"], "b": [""]}, [MARKUP])
    labels = {"test": MARKUP, "source_lang": MARKUP, "target_lang": "ko", "shared": None}
    page = lxml.html.fromstring(render_report(result | labels))
    assert not page.xpath("//script | //link | //*[@src] | //*[@href]")
    assert [cell.text_content() for cell in page.find_class("text")] == [MARKUP, MARKUP, f"{MARKUP} new", "empty"]
    assert page.xpath("//td/mark/text()") == ["new"]
