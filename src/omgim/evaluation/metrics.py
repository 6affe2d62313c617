"""The scores as `evaluate` metrics. They are classes, because `evaluate.load` needs the network."""

from typing import Any

import datasets
import evaluate
from sacrebleu.metrics import BLEU, CHRF

from omgim.evaluation.scores import bleu_metric


class _SacreBleuMetric(evaluate.Metric):
    def __init__(self, metric: BLEU | CHRF, **options: Any) -> None:
        self._metric = metric
        super().__init__(**{"keep_in_memory": True} | options)

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description=self.__doc__ or "",
            citation='Post, "A Call for Clarity in Reporting BLEU Scores", 2018',
            inputs_description="predictions: texts. references: for each prediction, a text or a list of texts.",
            features=[
                datasets.Features({"predictions": text, "references": datasets.Sequence(text)}),
                datasets.Features({"predictions": text, "references": text}),
            ],
        )

    def _compute(self, predictions: list[str], references: list[Any]) -> dict[str, Any]:
        by_sentence = [[reference] if isinstance(reference, str) else reference for reference in references]
        streams = list(zip(*by_sentence, strict=True))  # sacreBLEU wants one list for each reference set
        result = self._metric.corpus_score(predictions, streams)
        return {"score": result.score, "signature": str(self._metric.get_signature())}


class Bleu(_SacreBleuMetric):
    """sacreBLEU's BLEU from 0 to 100, with the word splitting that suits the target language."""

    def __init__(self, target_lang: str, **options: Any) -> None:
        super().__init__(bleu_metric(target_lang), **options)


class Chrf(_SacreBleuMetric):
    """sacreBLEU's chrF from 0 to 100."""

    def __init__(self, **options: Any) -> None:
        super().__init__(CHRF(), **options)
