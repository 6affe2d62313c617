"""The same as `omgim train`; see --help."""

from omgim.cli.main import run_script

if __name__ == "__main__":
    raise SystemExit(run_script("train"))
