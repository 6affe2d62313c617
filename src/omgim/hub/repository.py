"""A repository on the Hugging Face Hub: whether we may write to it, and writing to it in one commit."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, ModelInfo, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, RepositoryNotFoundError
from huggingface_hub.repocard import metadata_load
from huggingface_hub.utils import validate_repo_id
from yaml import YAMLError

from omgim.errors import InputError, OmgimError

log = logging.getLogger(__name__)

CARD_FILE = "README.md"
_GIVE_A_TOKEN = "Give a token with write access: run `hf auth login`, set HF_TOKEN, or add --hub_token."
_SECONDS_TO_ANSWER = 30


class HubFailure(OmgimError):
    """The Hub could not be reached, or failed. The same request may work later."""


def check_name(repo_id: str) -> None:
    try:
        validate_repo_id(repo_id)
    except HFValidationError:
        raise InputError(
            f"--hub_model_id {repo_id!r} is not a repository's name. Write user/name, in letters, digits, "
            "and single - _ . between them."
        ) from None


class Repository:
    """Making one checks its name and that there is a token, without using the network."""

    def __init__(self, repo_id: str, private: bool | None = None, token: str | None = None) -> None:
        check_name(repo_id)
        self._token = (token or get_token() or "").strip()
        if not self._token:
            raise InputError(f"there is no Hub token to upload {repo_id} with. {_GIVE_A_TOKEN}")
        if not re.fullmatch(r"[!-~]+", self._token):
            raise InputError(f"the Hub token has spaces or other stray characters. {_GIVE_A_TOKEN}")
        self.id, self.private = repo_id, private
        self._api = HfApi(token=self._token, library_name="omgim")
        self._existing: ModelInfo | None = None
        self._knows_account = False

    @property
    def url(self) -> str:
        return f"{self._api.endpoint}/{self.id}"

    def check(self) -> None:
        """Ask the Hub about the token and the repository. It changes nothing there."""
        with self._explaining_failures():
            if not self._knows_account:
                self._check_account()
                self._knows_account = True
            self._existing = self._look_up(self.id)
        if self._existing is None:
            return
        if self.private and not self._existing.private:
            raise InputError(
                f"{self.id} exists and is public, so the model would not be private. Make it private at "
                f"{self.url}/settings, or use another --hub_model_id."
            )
        if self.private is False and self._existing.private:
            log.warning(f"{self.id} is private and stays so. To open it, go to {self.url}/settings.")
        self.private = bool(self._existing.private)

    def _check_account(self) -> None:
        try:
            account = self._api.whoami()
        except HfHubHTTPError as error:
            # This question has a strict rate limit, and an upload does not depend on its answer.
            if error.response.status_code in (404, 429) and "/" in self.id:
                return
            raise
        role = account.get("auth", {}).get("accessToken", {}).get("role")
        if role == "read":
            raise InputError(f"the Hub token can only read. {_GIVE_A_TOKEN}")
        if "/" not in self.id:
            self.id = f"{account['name']}/{self.id}"
        owner = self.id.partition("/")[0]
        names = {member["name"].lower() for member in (account, *account.get("orgs", []))}
        # A fine-grained token need not list its organisations, so the Hub decides at the upload.
        if role == "write" and owner.lower() not in names:
            log.warning(f"the Hub token is {account['name']}'s, who is not in {owner}. Check --hub_model_id.")

    def _look_up(self, repo_id: str) -> ModelInfo | None:
        try:
            return self._api.model_info(repo_id, timeout=_SECONDS_TO_ANSWER)
        except HfHubHTTPError as error:
            if isinstance(error, RepositoryNotFoundError) or error.response.status_code == 404:
                return None
            raise

    def warn_if_hidden(self, base_id: str) -> None:
        with self._explaining_failures():
            base = self._look_up(base_id)
        if base is None:
            log.warning(
                f"this adapter needs {base_id}, which the Hub no longer shows. Run `omgim merge` and push that."
            )
        elif base.private and not self.private:
            log.warning(f"this adapter needs {base_id}, which is private. Only those who can read it can use this one.")

    def files(self) -> list[str]:
        """As of the last `check`."""
        return [entry.rfilename for entry in (self._existing and self._existing.siblings) or []]

    def licence(self) -> dict[str, Any]:
        """The licence entries of the card that is there now: only the owner can choose them."""
        if CARD_FILE not in self.files():
            return {}
        with TemporaryDirectory() as scratch:
            with self._explaining_failures():
                card = self._api.hf_hub_download(self.id, CARD_FILE, cache_dir=scratch)
            try:
                stated = metadata_load(card) or {}
            except (ValueError, YAMLError):
                return {}
        return {key: stated[key] for key in ("license", "license_name", "license_link") if key in stated}

    def commit(self, files: Mapping[str, Path | bytes], is_ours: Callable[[str], bool], message: str) -> None:
        """After `check`: add `files`, and remove the other files that `is_ours` claims."""
        additions = [CommitOperationAdd(name, content) for name, content in files.items()]
        removals = [CommitOperationDelete(name) for name in self.files() if is_ours(name) and name not in files]
        with self._explaining_failures():
            if self._existing is None:
                # A repository that has appeared since the check may be public.
                self._api.create_repo(self.id, private=self.private, exist_ok=not self.private)
            self._api.create_commit(self.id, [*removals, *additions], commit_message=message)

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except OmgimError:
            raise
        except Exception as error:  # the client passes on the errors of its HTTP and storage libraries
            answer = error.response.status_code if isinstance(error, HfHubHTTPError) else None
            reason = " ".join(str(getattr(error, "server_message", None) or error).split())[:300]
            reason = (reason or type(error).__name__).rstrip(".")
            if answer == 401:
                raise InputError(f"the Hub rejected the token. {_GIVE_A_TOKEN}") from None
            if answer == 403:
                raise InputError(
                    f"the Hub does not let this token write to {self.id} ({reason}). "
                    "Check --hub_model_id and the token's permissions."
                ) from None
            raise HubFailure(f"{self.id}: the Hub failed or could not be reached ({reason}).") from None
