"""The options for reading a file."""

from dataclasses import dataclass

from omgim.errors import InputError

QUOTING_CHOICES = ("auto", "excel", "none")
HEADER_CHOICES = ("auto", "yes", "no")


@dataclass(frozen=True)
class ReadOptions:
    source_lang: str
    target_lang: str
    source_column: str | None = None  # a name, or a number counted from 1
    target_column: str | None = None
    encoding: str | None = None
    quoting: str = "auto"
    header: str = "auto"
    default_split: str = "train"  # for a Hub or saved dataset, if the user names no split
    allow_one_column: bool = False  # if so, a plain list of terms gives pairs with an empty target

    @property
    def languages(self) -> tuple[str, str]:
        return self.source_lang, self.target_lang

    def __post_init__(self) -> None:
        for name, choices in (("quoting", QUOTING_CHOICES), ("header", HEADER_CHOICES)):
            if getattr(self, name) not in choices:
                raise InputError(f"--{name} cannot be {getattr(self, name)!r}. Choose from {', '.join(choices)}.")
        if not self.source_lang.strip() or not self.target_lang.strip():
            raise InputError("a language is empty. Give --source_lang and --target_lang codes such as en and ko.")
