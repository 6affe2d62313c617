import json
import shutil

from omgim.storage.files import shipped

FILES = ("locales/en.json", "locales/ko.json")


def test_the_example_project_needs_the_model_for_two_sentences(project):
    shutil.copytree(shipped("data/example/locales"), "locales")
    listed = project.check(*FILES).out
    assert (listed.count("stale"), listed.count("missing")) == (3, 3)
    drafts = [json.loads(line) for line in project.update(*FILES, "--json").out.splitlines()]
    assert [draft["translation"] for draft in drafts] == [
        "삭제한 메모는 60일 동안 보관됩니다. 그 뒤에는 복원할 수 없습니다.",
        "HTML로 내보내기",
        "200 MB 이하의 파일을 첨부할 수 있습니다.",
        "오프라인 상태입니다. 메모는 나중에 동기화됩니다. 초안 Check your network connection.",
        "초안 Could not download the file. 나중에 다시 시도하세요.",
        "닫기",
    ]
