"""Build starter.tsv from the model-written words, frames and whole sentences beside this file.

Run ``python data/make_starter.py``. The notation is explained at the top of starter_grammar.yaml.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import yaml

HERE = Path(__file__).parent
SEED = 0
CONTRACTED_SHARE = 0.2
UNPUNCTUATED_SHARE = 0.06
SHORT_PHRASE_WORDS = 4

Pair = tuple[str, str]


def table(text: str) -> dict[str, str]:
    return dict(item.split(":") for item in text.split())


# English

PAST = table("""
    begin:began break:broke bring:brought buy:bought come:came do:did draw:drew drink:drank drive:drove eat:ate
    find:found get:got give:gave go:went have:had leave:left lose:lost make:made meet:met pay:paid read:read
    ride:rode run:ran see:saw sell:sold send:sent shop:shopped sing:sang sleep:slept speak:spoke submit:submitted
    swim:swam take:took teach:taught wear:wore write:wrote
""")
DOUBLING = {"begin", "get", "run", "shop", "submit", "swim"}
CONTRACTIONS = {
    **{f"{verb} not": f"{verb}n't" for verb in ("do", "does", "did", "is", "are", "was")},
    **{f"{word} is": f"{word}'s" for word in ("he", "she", "it", "that", "what", "where")},
    **{f"{word} are": f"{word}'re" for word in ("we", "you", "they")},
    "I am": "I'm",
    "cannot": "can't",
    "will not": "won't",
    "I will": "I'll",
    "we will": "we'll",
}


def add_s(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search("(s|sh|ch|x|[dgt]o)$", word) and word != "photo" else "s")


def inflect(mark: str, word: str, subject: str) -> str:
    singular = subject not in ("I", "we", "they")
    if word == "be" and mark == "@":
        return "am" if subject == "I" else "is" if singular else "are"
    if word == "be" and mark == "^":
        return "was" if singular or subject == "I" else "were"
    if mark == "@":
        return word if not singular else "has" if word == "have" else add_s(word)
    if mark == "^":
        return PAST.get(word) or re.sub("(?<=[^aeiou])y$", "i", word).removesuffix("e") + "ed"
    if mark == "%":
        return (word + word[-1] if word in DOUBLING else re.sub("(?<!e)e$", "", word)) + "ing"
    return add_s(word)


def finish_english(text: str, subject: str) -> str:
    text = re.sub(r"([@^%*])(\w+)", lambda match: inflect(match[1], match[2], subject), text)
    text = re.sub(r"\ba (?=[aeio]|u(?!ni))", "an ", text)
    return text[0].upper() + text[1:]


def contract(text: str) -> str:
    for full, short in CONTRACTIONS.items():
        for old, new in ((full, short), (full.capitalize(), short.capitalize())):
            text = re.sub(rf"\b{old}(?= \w)", new, text)
    return text


def sentence_key(text: str) -> str:
    """The same for sentences that differ only in letter case, punctuation or contraction."""
    text = text.lower()
    for full, short in CONTRACTIONS.items():
        text = re.sub(rf"\b{short.lower()}", full.lower(), text)
    return re.sub("[.,?!]", "", text)


# Korean

RIEUL, BIEUP, SSANG_SIOT = 8, 17, 20  # positions of ㄹ, ㅂ and ㅆ among a syllable's final consonants
PARTICLES = {"은": "는", "이": "가", "을": "를", "과": "와", "으로": "로", "이었": "였"}
HONORIFIC_STEMS = table("먹:들 마시:들 자:주무")
IRREGULAR_STEMS = table("""
    가깝:가까우 가볍:가벼우 걷:걸으 귀엽:귀여우 더럽:더러우 덥:더우 돕:도우 듣:들으 뜨겁:뜨거우 맵:매우 무겁:무거우
    쉽:쉬우 시끄럽:시끄러우 아름답:아름다우 어둡:어두우 어렵:어려우 차갑:차가우 춥:추우
""")
IRREGULAR_INFINITIVES = table("""
    걷:걸어 고프:고파 나쁘:나빠 돕:도와 듣:들어 바쁘:바빠 부르:불러 빠르:빨라 아프:아파 잠그:잠가
""")
MERGED_VOWELS = {8: 9, 13: 14, 18: 4, 20: 6}  # ㅗ to ㅘ, ㅜ to ㅝ, ㅡ to ㅓ, ㅣ to ㅕ


def final(word: str) -> int:
    if not "가" <= word[-1] <= "힣":
        raise ValueError(f"{word!r} must end in Hangul to take a particle or an ending")
    return (ord(word[-1]) - ord("가")) % 28


def with_final(word: str, consonant: int) -> str:
    return word[:-1] + chr(ord(word[-1]) - final(word) + consonant)


def add_particle(noun: str, particle: str) -> str:
    open_syllable = not final(noun) or (particle == "으로" and final(noun) == RIEUL)
    return noun + (PARTICLES[particle] if open_syllable else particle)


def infinitive(stem: str) -> str:
    """The -아/-어 form."""
    if stem in IRREGULAR_INFINITIVES:
        return IRREGULAR_INFINITIVES[stem]
    if stem.endswith("하"):
        return stem[:-1] + "해"
    stem = IRREGULAR_STEMS.get(stem, stem)
    vowel = (ord(stem[-1]) - ord("가")) // 28 % 21
    if final(stem) or vowel in (11, 16):  # ㅚ and ㅟ do not merge in writing
        return stem + ("아" if vowel in (0, 2, 8) else "어")
    return stem[:-1] + chr(ord(stem[-1]) + 28 * (MERGED_VOWELS.get(vowel, vowel) - vowel))


def conjugate(stem: str, ending: str) -> str:
    """Join a stem and an ending, the ending spelled as it is after 먹-."""
    if ending.startswith(("으시", "으십", "으셨", "으실")):
        stem = HONORIFIC_STEMS.get(stem, stem)
    head, rest = ending[0], ending[1:]
    if head in "어었":
        return with_final(infinitive(stem), SSANG_SIOT if head == "었" else 0) + rest
    if final(stem) == RIEUL and not ending.startswith(("으면", "으러", "고", "지", "기", "겠", "다")):
        stem = with_final(stem, 0)
    if head == "습" and not final(stem):
        return with_final(stem, BIEUP) + rest
    if head in "으을읍":
        stem = IRREGULAR_STEMS.get(stem, stem)
        if final(stem) not in (0, RIEUL):
            return stem + ending
        return (stem if head == "으" else with_final(stem, final(head))) + rest
    return stem + ending


def finish_korean(text: str) -> str:
    text = re.sub(r"(\w+)\+(으로|이었|[은이을과])", lambda match: add_particle(match[1], match[2]), text)
    # Before an honorific auxiliary, eating and sleeping are still said with their honorific verbs.
    text = re.sub("(먹|마시|자)다~고(?= 계| 싶으십)", r"\1다~으시고", text)
    return re.sub(r"(\w+)다~(\w+)", lambda match: conjugate(match[1], match[2]), text)


# Frames

SLOT = re.compile(r"\{([a-z_]+)(\d?)\}")


def parse_pair(entry: str) -> Pair:
    english, _, korean = entry.partition("=")
    return english.strip(), (korean or english).strip()


def parse_class(text: str) -> list[Pair]:
    if numbers := re.fullmatch(r"(\d+)\.\.(\d+)", text):
        return [(str(n), str(n)) for n in range(int(numbers[1]), int(numbers[2]) + 1)]
    return [parse_pair(entry) for entry in re.split("[;\n]", text) if entry.strip()]


class Filler:
    """Fills slots, dealing each class like a deck of cards so that its words are used equally often."""

    def __init__(self, words: dict[str, str], subjects: list[str], rng: random.Random) -> None:
        self.classes = {name: parse_class(text) for name, text in words.items()}
        self.decks: dict[str, list[Pair]] = {}
        self.subjects = subjects
        self.rng = rng

    def deal(self, name: str) -> Pair:
        if not self.decks.get(name):
            # Unlike shuffle(), random() is guaranteed to give the same sequence in every Python version.
            self.decks[name] = sorted(self.classes[name], key=lambda _: self.rng.random())
        return self.decks[name].pop()

    def fill(self, english: str, korean: str) -> tuple[str, str, str]:
        """Return both sides filled in, and the subject that English verbs agree with."""
        slots = dict.fromkeys(SLOT.findall(english))
        if set(slots) != set(SLOT.findall(korean)):
            raise ValueError(f"The two sides have different slots: {english} = {korean}")
        subject = ""
        used: list[str] = []
        for name, number in slots:
            en, ko, _ = self.fill(*self.deal(name))
            while en in used:
                en, ko, _ = self.fill(*self.deal(name))
            used.append(en)
            if name in self.subjects and not subject:
                subject = en
            slot = f"{{{name}{number}}}"
            english, korean = english.replace(slot, en), korean.replace(slot, ko)
        return english, korean, subject

    def sentences(self, frame: Pair, tries: int) -> Iterator[Pair]:
        for _ in range(tries):
            english, korean, subject = self.fill(*frame)
            if "^read" in english and not re.search("yesterday|last ", english):
                continue  # It would be spelled like the present tense.
            yield finish_english(english, subject), finish_korean(korean)


def build() -> str:
    """Return the text of starter.tsv."""
    grammar = yaml.safe_load((HERE / "starter_grammar.yaml").read_text(encoding="utf-8"))
    phrases = yaml.safe_load((HERE / "starter_phrases.yaml").read_text(encoding="utf-8"))
    rng = random.Random(SEED)
    filler = Filler(grammar["words"], grammar["subjects"], rng)
    held_out = {sentence_key(sentence) for sentence in grammar["held_out"]}
    pairs: dict[str, Pair] = {}

    def add(english: str, korean: str) -> bool:
        key = sentence_key(english)
        if key in pairs and pairs[key][1] != korean:
            raise ValueError(f"Two translations of {english!r}: {pairs[key][1]} and {korean}")
        if key in pairs or key in held_out:
            return False
        pairs[key] = english, korean
        return True

    for line in "".join(phrases.values()).splitlines():
        add(*parse_pair(line))
    whole = len(pairs)
    for line in "".join(grammar["frames"].values()).splitlines():
        count, frame = line.split(maxsplit=1)
        goal = len(pairs) + int(count)
        for pair in filler.sentences(parse_pair(frame), tries=5 * int(count)):
            if add(*pair) and len(pairs) == goal:
                break

    rows = list(pairs.values())
    # People type short phrases casually, and no frame repeats them, so these appear in both spellings.
    casual = [(contract(en).rstrip(".?!"), ko) for en, ko in rows[:whole] if len(en.split()) <= SHORT_PHRASE_WORDS]
    for index, (english, korean) in enumerate(rows[whole:], start=whole):
        if rng.random() < CONTRACTED_SHARE:
            english = contract(english)
        if rng.random() < UNPUNCTUATED_SHARE:
            english = english.rstrip(".?")
        rows[index] = english, korean
    lines = [f"{english}\t{korean}\n" for english, korean in dict.fromkeys(rows + casual)]
    return "en\tko\n" + "".join(sorted(lines, key=lambda _: rng.random()))


if __name__ == "__main__":
    corpus = build()
    (HERE / "starter.tsv").write_text(corpus, encoding="utf-8", newline="\n")
    print(f"Wrote {len(corpus.splitlines()) - 1} pairs to {HERE / 'starter.tsv'}")
