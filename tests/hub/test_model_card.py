"""What a card says, and that a user's strings stay text in it."""

import ast
from dataclasses import replace

from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

from omgim.hub.card import write_card
from omgim.storage.run_info import RunInfo
from omgim.training.data import STARTER_NAME


def card_of(folder, **changes):
    return ModelCard(write_card(folder, replace(RunInfo.load(folder), **changes), "mina/copy", {"curve.png": b""}, {}))


def data_with(folder, corpus, **entries):
    data = RunInfo.load(folder).data
    return data | {corpus: data[corpus] | entries}


def test_the_metadata_holds_the_runs_own_scores_and_signatures(copy_run):
    info, card = RunInfo.load(copy_run("t5")), card_of(copy_run("t5"))
    assert (card.data.language, card.data.library_name) == (["en", "de"], "transformers")
    assert (card.data.pipeline_tag, card.data.base_model) == ("translation", None)
    scores = info.scores["valid"]
    stated = {row.metric_type: (row.metric_value, row.metric_args["signature"]) for row in card.data.eval_results}
    assert stated == {name: (scores[name], scores["signatures"][name]) for name in ("bleu", "chrf")}
    assert f"Training: {info.data['train']['pairs']:,} pairs, `train.tsv`" in card.text
    assert scores["signatures"]["chrf"] in card.text


def test_an_adapters_card_gives_the_verdict_and_no_local_base(local_adapter):
    scores, card = RunInfo.load(local_adapter).scores["valid"], card_of(local_adapter)
    assert (card.data.library_name, card.data.base_model) == ("peft", None)
    assert f"**{scores['verdict']}** than its base: {scores['chrf_gain']['points']:+.1f} chrF" in card.text
    assert f"| its base | {scores['base']['bleu']:.1f} | {scores['base']['chrf']:.1f} |" in card.text


def test_the_card_has_one_verdict_which_the_test_set_gives_and_a_small_gain_does_not_earn(stored):
    info = RunInfo.load(stored / "adapter")
    points = {"valid": 9.0, "test": 0.3, "general_test": -4.0}
    gains = {role: {"points": own, "low": own, "high": own, "p_value": 0.001} for role, own in points.items()}
    scores = {role: info.scores["valid"] | {"chrf_gain": gain, "verdict": "better"} for role, gain in gains.items()}
    text = card_of(stored / "adapter", scores=scores, data=info.data | dict.fromkeys(points, info.data["valid"])).text
    assert "On the test set this model is **no better** than its base: +0.3 chrF" in text
    assert (text.count("than its base"), "it is worse, by 4.0 chrF" in text) == (1, True)


def test_limits_follow_from_the_run(copy_run):
    folder = copy_run("marian")
    scores = RunInfo.load(folder).scores["valid"] | {"copy_source": {"bleu": 0, "chrf": 0}}
    sound = {"scores": {"valid": scores}, "data": data_with(folder, "valid", also_in_training=0)}
    changes = {
        "written by a language model": {"data": data_with(folder, "train", names=[STARTER_NAME])},
        "7 of the validation sentences are also": {"data": data_with(folder, "valid", also_in_training=7)},
        "no better than copying": {"scores": {"valid": scores | {"chrf": 0}}},
        "without a causal mask": {"settings": {"causal_mask": False}},
        "had not finished": {"scores": {}, "training": {}},
    }
    for words, change in changes.items():
        assert words not in card_of(folder, **sound).text
        assert words in card_of(folder, **sound | change).text


def test_only_real_language_codes_are_metadata(copy_run):
    assert card_of(copy_run("marian"), source_lang="nb_NO", target_lang="kor_Hang").data.language == ["nb", "ko"]
    assert card_of(copy_run("marian"), source_lang="formal", target_lang="no").data.language == ["nb"]


def test_a_users_strings_stay_text_in_markdown_yaml_and_python(copy_run):
    folder = copy_run("marian")
    odd = "a`` <img src=x> [b](c) | \"'\\ {d}\n---\nlicense: mit\n```\n# e.tsv"
    card = card_of(folder, data=data_with(folder, "valid", names=[odd]), source_prefix=odd, source_lang=odd)
    assert card.data.license is None
    assert card.data.eval_results[0].dataset_name == "Validation: " + odd.replace("\n", " ")

    markdown = MarkdownIt().enable("table")
    blocks, usual = markdown.parse(card.text), markdown.parse(card_of(folder).text)
    assert [block.type for block in blocks] == [block.type for block in usual]
    inline = [part for block in blocks for part in block.children or []]
    assert not {part.type for part in inline} & {"html_inline", "link_open"}
    assert odd.replace("\n", " ") in [part.content for part in inline if part.type == "code_inline"]
    [snippet] = [block.content for block in blocks if block.info == "python"]
    assert odd in [node.value for node in ast.walk(ast.parse(snippet)) if isinstance(node, ast.Constant)]
