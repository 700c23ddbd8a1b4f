"""`--lang`, which is read ahead of the other options, so that their help and errors follow it."""

import argparse

from explorer.errors import unknown
from explorer.language import LANGUAGES, language_code
from explorer.messages import tr


def language_parser(default: str, help_text: str = "") -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="buffer-explorer", add_help=False, allow_abbrev=False)
    parser.add_argument("--lang", "--language", type=_language, default=default, help=help_text)
    return parser


def _language(name: str) -> str:
    if not (code := language_code(name)):
        raise argparse.ArgumentTypeError(unknown(tr("language"), name, LANGUAGES))
    return code
