"""Our own Transformer. Importing this package registers it with the Auto classes."""

from transformers import AutoConfig, AutoModelForSeq2SeqLM

from omgim.models.scratch.modeling_scratch import ScratchConfig, ScratchForTranslation

AutoConfig.register(ScratchConfig.model_type, ScratchConfig, exist_ok=True)
AutoModelForSeq2SeqLM.register(ScratchConfig, ScratchForTranslation, exist_ok=True)
# These make `save_pretrained` put the code beside the weights, for use without omgim.
ScratchConfig.register_for_auto_class()
ScratchForTranslation.register_for_auto_class("AutoModelForSeq2SeqLM")

__all__ = ["ScratchConfig", "ScratchForTranslation"]
