"""How a finding is introduced, wherever findings are listed beside a picture."""

from collections.abc import Sequence

from explorer.messages import clauses, sentences, tr, tr_plural
from explorer.trace.findings import Finding
from explorer.trace.location import SourceLine


def finding_badge(finding: Finding) -> str:
    """'Error (bounds)'."""
    if finding.severity == "error":
        return tr("Error ({code})", code=finding.code)
    if finding.severity == "warning":
        return tr("Warning ({code})", code=finding.code)
    return tr("Note ({code})", code=finding.code)


def finding_heading(finding: Finding, among: Sequence[SourceLine] = ()) -> str:
    """'Error (bounds), line 79, 3 times:', with as much of that as applies.

    The file is named too if it is not that of all its callers and of all the lines `among`.
    """
    parts = [finding_badge(finding)]
    # A line of a built-in kernel would be taken for one of the user's.
    if finding.line and not finding.line.is_built_in:
        parts.append(finding.line.label([*finding.callers, *among]))
    if finding.count > 1:
        parts.append(tr_plural("{count:,} time", "{count:,} times", finding.count))
    return tr("{heading}:", heading=clauses(*parts))


def finding_text(finding: Finding) -> str:
    return sentences(finding.message, finding.hint)
