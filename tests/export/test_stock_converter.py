import ctranslate2
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer


def test_ctranslate2s_own_converter_takes_the_default_model(copy_run, tmp_path):
    folder = copy_run("pegasus")
    ctranslate2.converters.TransformersConverter(str(folder)).convert(str(tmp_path / "converted"))
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSeq2SeqLM.from_pretrained(folder)
    engine = ctranslate2.Translator(str(tmp_path / "converted"))
    for text in ("red cat runs", "small old bird eats green dog"):
        given = tokenizer(text, return_tensors="pt")
        (result,) = engine.translate_batch([given.tokens()], beam_size=1)
        expected = model.generate(**given, num_beams=1, max_new_tokens=30)[0, 1:-1]
        assert result.hypotheses[0] == tokenizer.convert_ids_to_tokens(expected)
