"""The settings of a training run, typed and checked."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from omgim.formats.options import ReadOptions
from omgim.models.families import ARCHITECTURES, DEFAULT_ARCHITECTURE
from omgim.settings.languages import one_language
from omgim.text.user_patterns import checked

SHAPE_KEYS = ("d_model", "encoder_layers", "decoder_layers", "ffn_dim", "num_heads")
LONGEST_SIDE = 256  # tokens
_SCRATCH_KEYS = ("modeling_file", "config_overrides", "rope_base", "max_position_embeddings")
LENGTH_KEYS = {"max_minutes", "max_steps", "num_train_epochs"}
TEACHING_KEYS = ("source_text", "target_text", "teacher", "teacher_base_url", "teacher_num_beams", "control")
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Patterns = Annotated[Names, AfterValidator(lambda patterns: list(map(checked, patterns)))]
Language = Annotated[str, AfterValidator(one_language)]
Architecture = Literal[ARCHITECTURES]  # type: ignore[valid-type]
Role = Literal["distilled", "back_translated"]  # of synthetic pairs
HubStrategy = Literal["end", "every_save", "checkpoint"]
Schedule = Literal["warmup_stable_decay", "linear", "cosine", "constant", "constant_with_warmup"]


def _as_mapping(value: Any) -> Any:
    """`a=1,b=2`, as Hugging Face's scripts take it."""
    if not isinstance(value, str):
        return value
    return {key.strip(): own.strip() for key, _, own in (item.partition("=") for item in value.split(","))}


Overrides = Annotated[dict[str, Any], BeforeValidator(_as_mapping)]


def _setting(default: Any, description: str, **bounds: Any) -> Any:
    return Field(default, description=description, **bounds)


class TrainConfig(BaseModel):
    """`None` means that omgim chooses, from the corpus, the time and the machine."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, protected_namespaces=(), coerce_numbers_to_str=True, allow_inf_nan=False
    )

    train: Names = _setting([], "corpora to train on (default: the files of omgim.yaml, or else the starter corpus)")
    background: Names = _setting([], "general corpora to learn from first; `omgim gather` makes one")
    valid: str | None = _setting(None, "corpus to validate on (default: held out from training)")
    test: str | None = _setting(None, "corpus to score once, at the end")
    general_test: str | None = _setting(None, "when adapting, a corpus that shows what was forgotten")
    source_lang: Language | None = _setting(None, "the language to translate from (default: en)")
    target_lang: Language | None = _setting(None, "the language to translate into (default: ko)")
    source_column: str | None = _setting(None, "the source's column: a name, or a number from 1")
    target_column: str | None = _setting(None, "the target's column: a name, or a number from 1")
    encoding: str | None = _setting(None, "the files' encoding (default: detected)")
    quoting: Literal["auto", "excel", "none"] = _setting("auto", "whether quotes wrap cells or are text")
    header: Literal["auto", "yes", "no"] = _setting("auto", "whether a table's first row names its columns")
    clean: bool = _setting(True, "drop duplicates, copies and misaligned rows from the training data")
    mask_share: float = _setting(0.7, "share of pairs with protected spans that are shown masked", ge=0, le=1)
    protect: Patterns = _setting([], "regular expressions for text that must never be translated")
    max_source_length: int = _setting(LONGEST_SIDE, "drop training pairs whose source has more tokens", gt=0)
    max_target_length: int = _setting(LONGEST_SIDE, "drop training pairs whose target has more tokens", gt=0)
    max_train_samples: int | None = _setting(None, "read only the first so many training pairs", gt=0)
    max_predict_samples: int | None = _setting(None, "read only the first so many test pairs", gt=0)
    do_predict: bool = _setting(False, "write the test set's translations to generated_predictions.txt")
    max_eval_samples: int | None = _setting(None, "most validation pairs to translate", gt=0)

    source_text: Names = _setting([], "text in the source language, for the teacher to translate")
    target_text: Names = _setting([], "text in the target language, to back-translate")
    teacher: str | None = _setting(None, "translates --source_text or, without that, --target_text", min_length=1)
    teacher_base_url: str | None = _setting(None, "the API at which a chat teacher is asked", exclude=True, repr=False)
    teacher_num_beams: int | None = _setting(None, "its beam size (default: 1, and 4 for a reverse model)", gt=0)
    control: bool = _setting(True, "also train without the extra text, to tell whether it helped")

    output_dir: str | None = _setting(None, "where the run goes (default: runs/SOURCE-TARGET)", min_length=1)
    overwrite_output_dir: bool = _setting(False, "replace the run in the output folder")
    resume_from_checkpoint: str | None = _setting(None, "a checkpoint's folder, or the Hub id it was pushed to")
    max_minutes: float | None = _setting(None, "time for the whole command", gt=0)
    max_steps: int | None = _setting(None, "number of updates; alone, it makes a run repeatable", gt=0)
    num_train_epochs: float | None = _setting(None, "number of passes over the data", gt=0)

    architecture: Architecture | None = _setting(None, f"of a new model (default: {DEFAULT_ARCHITECTURE})")
    vocab_size: int | None = _setting(None, "most subword pieces", gt=0)
    d_model: int | None = _setting(None, "model width", gt=0)
    encoder_layers: int | None = _setting(None, "encoder depth", gt=0)
    decoder_layers: int | None = _setting(None, "decoder depth", gt=0)
    ffn_dim: int | None = _setting(None, "feed-forward width", gt=0)
    num_heads: int | None = _setting(None, "attention heads", gt=0)
    dropout: float | None = _setting(None, "dropout rate", ge=0, lt=1)
    rope_base: float | None = _setting(None, "scratch only: base of the rotary positions", gt=0)
    max_position_embeddings: int | None = _setting(None, "scratch only: most tokens on a side", ge=16)
    modeling_file: str | None = _setting(None, "scratch only: an edited copy of modeling_scratch.py to train")
    config_overrides: Overrides | None = _setting(None, "scratch only: other fields of its config, as a=1,b=2")
    causal_mask: bool = _setting(True, "scratch only: hide later tokens from the decoder")
    allow_leak: bool = _setting(False, "train a decoder that sees later tokens, as an experiment")

    model_name_or_path: str | None = _setting(None, "adapt this run, adapter, checkpoint or Hub id")
    model_revision: str | None = _setting(None, "the Hub branch, tag or commit of that model")
    trust_remote_code: bool = _setting(False, "run that model's edited modeling_scratch.py")
    trim_vocabulary: bool = _setting(False, "keep only the two languages' tokens of a multilingual model")
    forced_bos_token: str | None = _setting(None, "checked against the tag that omgim finds for the target language")
    source_prefix: str | None = _setting(None, "text put before each source (default: from the languages)")
    use_peft: bool = _setting(False, "train a LoRA adapter instead of all weights")
    lora_r: int = _setting(16, "LoRA rank", gt=0)
    lora_alpha: int | None = _setting(None, "LoRA scale (default: twice the rank)", gt=0)
    lora_dropout: float = _setting(0.0, "dropout before the LoRA matrices", ge=0, lt=1)
    lora_target_modules: Names = _setting([], "layers that get LoRA (default: attention and feed-forward)")

    batch_tokens: int | None = _setting(None, "tokens in one process's batch", gt=0)
    per_device_train_batch_size: int | None = _setting(None, "sentences in a batch, instead of tokens", gt=0)
    gradient_accumulation_steps: int = _setting(1, "batches in one update", gt=0)
    optim: Literal["muon", "adamw_torch", "adamw_torch_fused"] | None = _setting(None, "optimizer")
    learning_rate: float | None = _setting(None, "peak learning rate", gt=0)
    lr_scheduler_type: Schedule = _setting("warmup_stable_decay", "how the rate falls to the deadline")
    warmup_steps: float | None = _setting(None, "updates to reach the peak rate; below 1, a share of the run", ge=0)
    weight_decay: float | None = _setting(None, "decoupled weight decay", ge=0)
    adam_beta1: float = _setting(0.9, "AdamW's first decay rate", ge=0, lt=1)
    adam_beta2: float = _setting(0.98, "AdamW's second decay rate", ge=0, lt=1)
    adam_epsilon: float = _setting(1e-8, "AdamW's epsilon", gt=0)
    max_grad_norm: float = _setting(1.0, "clip gradients to this norm; 0 for no clipping", ge=0)
    label_smoothing_factor: float = _setting(0.1, "label smoothing", ge=0, lt=1)
    scheduled_sampling: float = _setting(0.0, "final share of inputs that are the model's own guesses", ge=0, le=1)
    sampled_softmax: float | None = _setting(None, "share of the run whose loss samples the vocabulary", ge=0, le=1)
    seed: int = _setting(42, "random seed", ge=0, lt=2**32)
    data_seed: int | None = _setting(None, "seed of the batch order (default: the seed)", ge=0)
    bf16: bool | None = _setting(None, "compute in bfloat16 (default: only on a GPU that has it)")
    use_cpu: bool = _setting(False, "use the CPU even if there is a GPU")

    eval_strategy: Literal["steps", "epoch", "no"] = _setting("steps", "when to validate, beside the end")
    eval_steps: int | None = _setting(None, "updates between validations (default: up to 6 in a run)", gt=0)
    eval_on_start: bool = _setting(False, "also validate before the first update")
    generation_num_beams: int = _setting(1, "beam size in validation", gt=0)
    generation_max_length: int | None = _setting(None, "token limit in validation", gt=0)
    per_device_eval_batch_size: int | None = _setting(None, "sentences translated at once in validation", gt=0)
    save_strategy: Literal["steps", "epoch", "best", "no"] = _setting("steps", "when to take checkpoints")
    save_minutes: float = _setting(1.0, "minutes between checkpoints", gt=0)
    save_steps: int | None = _setting(None, "also take a checkpoint every so many updates", gt=0)
    save_total_limit: int | None = _setting(None, "checkpoints to keep, also after the end", gt=0)
    logging_steps: int = _setting(20, "updates between points on the loss curve", gt=0)
    report_to: Names = _setting([], "where else to log, such as tensorboard")
    disable_tqdm: bool = _setting(False, "show no progress bars")
    export: bool = _setting(True, "end by adding the fast engine's files")

    push_to_hub: bool = _setting(False, "upload the finished model")
    hub_strategy: HubStrategy = _setting("end", "also upload each checkpoint's model, or all that resuming needs")
    hub_model_id: str | None = _setting(None, "the repository, as user/name")
    hub_private_repo: bool | None = _setting(None, "make the repository private")
    hub_token: str | None = _setting(None, "Hub token (default: the one you are logged in with)", exclude=True)

    # Other `Seq2SeqTrainingArguments` fields, which users give like any key above.
    trainer_fields: dict[str, Any] = {}

    @property
    def read_options(self) -> ReadOptions:
        table = self.source_column, self.target_column, self.encoding, self.quoting, self.header
        return ReadOptions(self.source_lang or "en", self.target_lang or "ko", *table)

    @property
    def texts(self) -> dict[Role, list[str]]:
        """The text in one language, by the kind of synthetic pairs that is made of it."""
        return {"distilled": self.source_text, "back_translated": self.target_text}

    @property
    def trains_reverse_model(self) -> bool:
        return bool(self.target_text and (self.source_text or not self.teacher))

    @property
    def scratch_fields(self) -> dict[str, object]:
        named = {"rope_base": self.rope_base, "max_position_embeddings": self.max_position_embeddings}
        fields: dict[str, object] = {name: value for name, value in named.items() if value is not None}
        return (self.config_overrides or {}) | fields | ({} if self.causal_mask else {"causal_mask": False})

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        adapting = self.model_name_or_path is not None
        fixed = [key for key in ("architecture", "vocab_size", *SHAPE_KEYS) if getattr(self, key) is not None]
        adapting_keys = ["model_revision", "trim_vocabulary", "forced_bos_token"]
        adapting_keys += [] if self.background else ["use_peft", "general_test"]
        scratch = [key for key in _SCRATCH_KEYS if getattr(self, key)]
        unused = [key for key in adapting_keys if getattr(self, key)]
        lora = sorted(key for key in self.model_fields_set if key.startswith("lora_"))
        has_text = self.source_text or self.target_text
        problems = {
            f"{', '.join(fixed)} cannot be set with model_name_or_path, whose model decides. Remove one.": (
                adapting and fixed
            ),
            f"{', '.join(unused)} needs a model to adapt. Add --model_name_or_path.": not adapting and unused,
            f"{', '.join(lora)} has no effect without LoRA. Add --use_peft.": lora and not self.use_peft,
            "only scratch can turn its causal mask off. Add --architecture scratch.": (
                not self.causal_mask and self.architecture != "scratch"
            ),
            "with causal_mask off the model reads the answer and learns nothing. Add --allow_leak to try it.": (
                not self.causal_mask and not self.allow_leak
            ),
            "batch_tokens and per_device_train_batch_size both set the batch size. Keep one.": (
                self.batch_tokens and self.per_device_train_batch_size
            ),
            f"d_model {self.d_model} is not a multiple of twice the number of heads. Change d_model or num_heads.": (
                self.d_model and self.d_model % (2 * (self.num_heads or 1))
            ),
            f"{', '.join(scratch)} is for a new scratch model. Add --architecture scratch.": (
                scratch and self.architecture != "scratch"
            ),
            "do_predict needs a test set. Add --test_file.": self.do_predict and not self.test,
            "hub_strategy has no effect without uploading. Add --push_to_hub.": (
                self.hub_strategy != "end" and not self.push_to_hub
            ),
            "a background is learned before your own text. Add that with --train.": (
                self.background and not (self.train or has_text)
            ),
            "source_text needs a model to translate it. Add --teacher.": self.source_text and not self.teacher,
            "the teacher has nothing to translate. Add --source_text or --target_text.": self.teacher and not has_text,
            "teacher_base_url needs the name of a model on that server. Add --teacher.": (
                self.teacher_base_url is not None and not self.teacher
            ),
            "teacher_num_beams has no effect without text to translate. Add --source_text or --target_text.": (
                self.teacher_num_beams and not has_text
            ),
            "a model to back-translate target_text needs pairs to learn from. Add --train, or name one as --teacher.": (
                self.trains_reverse_model and not self.train
            ),
            "push_to_hub needs a repository. Add --hub_model_id user/name.": self.push_to_hub and not self.hub_model_id,
        }
        if found := [message for message, applies in problems.items() if applies]:
            raise ValueError("\n".join(found))
        return self


SETTINGS = {name: field for name, field in TrainConfig.model_fields.items() if name != "trainer_fields"}
# These may hold local paths or secrets, so they are neither stored with a run nor taken from another machine.
LOCAL_KEYS = (
    *("train", "background", "valid", "test", "general_test", "output_dir", "model_name_or_path", "modeling_file"),
    *("resume_from_checkpoint", "hub_token", "source_text", "target_text", "teacher", "teacher_base_url"),
)
