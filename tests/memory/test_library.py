import pickle
from pathlib import Path

import pyarrow as pa
import pytest

from omgim.errors import InputError
from omgim.memory.index import WordIndex
from omgim.memory.library import Library, Neighbour
from omgim.memory.stored import StoredPairs
from omgim.storage.run_info import BACKGROUND_FILE, RETRIEVAL_FILE, RunInfo
from omgim.text.words import terms_of
from omgim.translation.retrieval.features import FEATURES

BACKGROUND = [(f"Open the file number {n}", f"{n}번 파일 열기") for n in range(300)] + [
    ("Cardinality of the set", "집합의 카디널리티"),
    ("Add to playlist", "재생 목록에 추가"),
]
PROJECT = [("Delete playlists", "재생목록 삭제"), ("Shuffle", "섞기")]


def table(pairs):
    return pa.table(dict(zip(("source", "target"), zip(*pairs, strict=True), strict=True)))


@pytest.fixture
def library():
    return Library(StoredPairs(table(BACKGROUND)).under(table(PROJECT)).shelves())


def found(library, sentence, **options):
    return library.look_up(sentence, **options).neighbours


def test_arrow_and_python_index_alike():
    texts = ["Open  the FILE, files", "", "⟦C1⟧ 42", "re-opened\tdoor\u00a0門を開く", " the end "]
    quick, plain = WordIndex.of_column(pa.array(["x", *texts])[1:]), WordIndex.of_terms(list(map(terms_of, texts)))
    assert [part.tolist() for part in (quick.terms, quick.starts, quick.rows)] == [
        part.tolist() for part in (plain.terms, plain.starts, plain.rows)
    ]


def test_one_rare_word_counts_for_more_than_many_common_ones(library):
    assert found(library, "Open the file cardinality")[0].source == "Cardinality of the set"
    assert len(found(library, "Open the file")) < 30
    assert found(library, "Nothing alike") == found(library, "⟦C1⟧") == []


def test_the_project_comes_before_the_background_in_any_form_of_the_word(library):
    assert [pair.origin for pair in found(library, "PLAYLIST")] == ["project", "background"]


def test_an_approved_pair_hides_others_for_its_source_until_it_is_taken_back(library):
    library.replace([("Shuffle", "셔플"), ("Shuffle", "무작위")])
    assert found(library, "Shuffle all") == [Neighbour("Shuffle", "셔플", "approved")]
    library.add([("Shuffle", "뒤섞기")])
    assert found(library, "Shuffle all") == [Neighbour("Shuffle", "뒤섞기", "approved")]
    library.remove([("Shuffle", "뒤섞기"), ("Never", "given")])
    assert found(library, "Shuffle all") == [Neighbour("Shuffle", "셔플", "approved")]
    library.replace([])
    assert found(library, "Shuffle all") == [Neighbour("Shuffle", "섞기", "project")]


def test_a_memory_lies_under_the_approved_pairs_and_outlasts_them():
    library = Library(memory=[("Shuffle", "섞기")])
    library.replace([("Shuffle", "셔플")])
    assert [pair.target for pair in found(pickle.loads(pickle.dumps(library)), "Shuffle")] == ["셔플"]
    library.replace([])
    assert [pair.target for pair in found(library, "Shuffle")] == ["섞기"]


def test_given_pairs_are_read_as_training_reads_them():
    paragraph = "The disk is full. Remove some\nfiles.", "디스크가 가득 찼습니다. 파일을 좀 지우세요."
    library = Library(memory=[paragraph, ("&Export", "내보내기(&E)"), ("Export all", "Export all"), ("Export it", " ")])
    assert found(library, "Remove")[0][:2] == ("Remove some files.", "파일을 좀 지우세요.")
    assert [pair[:2] for pair in found(library, "Export")] == [("Export", "내보내기")]


@pytest.mark.parametrize("pairs", [{"Open": "열기"}, ("Open", "열기"), [("Open",)], [("Open", None)], [3]])
def test_what_is_no_pair_is_refused(library, pairs):
    with pytest.raises(InputError, match="pairs of a source and its translation"):
        library.add(pairs)


def test_a_pair_that_no_tokenizer_could_read_is_passed_over():
    assert found(Library(memory=[("Open \ud800", "열기")]), "Open") == []


def test_the_first_format_still_opens():
    stored = StoredPairs.load(Path(__file__).parents[1] / "stored/format-1-retrieval", RunInfo("en", "ko"))
    assert stored.offsets == {"is_key": 0.5} and stored.offsets.keys() <= set(FEATURES)
    assert found(Library(stored.shelves()), "playlist") == [(*PROJECT[0], "project"), (*BACKGROUND[-1], "background")]


def test_a_pair_can_be_hidden_from_itself(library):
    assert found(library, "Shuffle!", hide_itself=True) == []


def test_stored_pairs_come_back_as_they_were_saved(tmp_path):
    StoredPairs(table(PROJECT + BACKGROUND), len(PROJECT), {"is_key": 0.5}).save(tmp_path)
    stored = StoredPairs.load(tmp_path, RunInfo("en", "ko"))
    assert stored.offsets == {"is_key": 0.5}
    assert [(shelf.origin, shelf.index.size) for shelf in stored.shelves()] == [("project", 2), ("background", 302)]


@pytest.mark.parametrize(("name", "job"), [(RETRIEVAL_FILE, None), (BACKGROUND_FILE, "job")])
def test_a_damaged_file_is_named(tmp_path, name, job):
    (tmp_path / name).write_bytes(b"PAR1 and no more")
    with pytest.raises(InputError, match=f"{name} is damaged"):
        StoredPairs.load(tmp_path, RunInfo("en", "ko", background_job=job))


def test_a_newer_file_is_not_called_damaged(tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr("omgim.memory.stored.FORMAT_VERSION", 99)
        StoredPairs(table(PROJECT), len(PROJECT)).save(tmp_path)
    with pytest.raises(InputError, match="Upgrade omgim"):
        StoredPairs.load(tmp_path, RunInfo("en", "ko"))
