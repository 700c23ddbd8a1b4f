"""The words of the player. Its scripts have none of their own, and are given these."""

from string import Formatter

from explorer.messages import Message, tr, tr_noop

GRANULARITY_LABELS = {
    "block": tr("block"),
    "repeat": tr("repeat"),
    "instruction": tr("instruction"),
}

# The scripts fill the holes, so those take no format spec.
_LABELS = {
    "play": tr_noop("Play"),
    "pause": tr_noop("Pause"),
    "playTip": tr_noop("Play or pause (space)"),
    "firstTip": tr_noop("First step (Home)"),
    "backTip": tr_noop("Back (left arrow)"),
    "forwardTip": tr_noop("Forward (right arrow)"),
    "lastTip": tr_noop("Last step (End)"),
    "step": tr_noop("Step"),
    "numberOfCount": tr_noop("{number} of {count}"),
    "stepBy": tr_noop("step by"),
    "stepInto": tr_noop("into calls"),
    "stepOver": tr_noop("over calls"),
    "libraryTip": tr_noop("Step into library calls such as Broadcast, or over them (O)"),
    "speed": tr_noop("speed"),
    "perSecond": tr_noop("{rate} / s"),
    "keys": tr_noop("← → step, space plays, Shift and an arrow point at a cell, Enter follows it"),
    "findingTip": tr_noop("Go to its step"),
    "closeTip": tr_noop("Close (Escape)"),
    "noAnswer": tr_noop(
        "Python is not answering. It may be busy, or the network may be down: the panel keeps "
        "trying. If the kernel was restarted, run the cell again."
    ),
    "kernelStopped": tr_noop("The kernel has stopped. Run the cell again, after those above it."),
    "settingLost": tr_noop("A setting was lost while the network was down. Run the cell again."),
    "opening": tr_noop("Opening: {percent}%"),
    "languageTip": tr_noop("Language"),
    # The source pane
    "source": tr_noop("Source"),
    "sourceTip": tr_noop("Source: show or fold it. Click a line to go to its next run"),
    "sourceKeys": tr_noop("↑ ↓ go to the line above or below, and Enter to this line's next run"),
    "file": tr_noop("File"),
    "builtInFile": tr_noop("{name} (built in)"),
    "noSource": tr_noop("no source"),
    "core": tr_noop("core {core}"),
    "cubeCore": tr_noop("core {core} (cube)"),
    "coreTip": tr_noop("Core: go to the same line on another"),
    "callers": tr_noop("The line, and the calls that led to it"),
    "callerTip": tr_noop("Show {file}, line {line}"),
    "runOfCount": tr_noop("run {number} of {count}"),
    "earlierRunTip": tr_noop("Previous run of this line"),
    "laterRunTip": tr_noop("Next run of this line"),
    # A chart
    "chartKeys": tr_noop("← → step, + − zoom, Shift and ← → pan, 0 whole run, 1 this step"),
    "pageTip": tr_noop("Which core's pipes to show"),
    "zoomInTip": tr_noop("Zoom in (+, or the wheel)"),
    "zoomOutTip": tr_noop("Zoom out (−, or the wheel)"),
    "wholeRun": tr_noop("Fit all"),
    "wholeRunTip": tr_noop("Fit all of the run (0)"),
    "thisStep": tr_noop("Fit step"),
    "thisStepTip": tr_noop("Fit step: zoom to this instruction (1)"),
    "spanTimes": tr_noop("from {start} µs, for {length} µs (estimate)"),
    "oneOfMany": tr_noop("It is one of {count} instructions here. Zoom in for the others."),
    # A walkthrough
    "walkthrough": tr_noop("Walkthrough"),
    "previousStop": tr_noop("Back"),
    "previousStopTip": tr_noop("Previous stop: Back (Page Up)"),
    "nextStop": tr_noop("Next"),
    "nextStopTip": tr_noop("Next stop (Page Down)"),
    "returnToStop": tr_noop("Return to this stop"),
    "stopOutOfDate": tr_noop("The settings have changed, so this stop's words no longer apply."),
    # Projector mode
    "projector": tr_noop("Projector"),
    "projectorMode": tr_noop("Projector mode"),
    "projectorTip": tr_noop("Projector mode: large type on the whole screen"),
    "leave": tr_noop("Leave"),
    "leaveTip": tr_noop("Leave projector mode (Escape)"),
    "settings": tr_noop("Settings"),
    "settingsTip": tr_noop("Settings: show or hide them (S)"),
    "zoom": tr_noop("Zoom"),
    "zoomTip": tr_noop("Zoom in around the pointer (Z)"),
    "fullScreen": tr_noop("Full screen"),
    "fullScreenTip": tr_noop("Full screen (F)"),
    # The Export button
    "export": tr_noop("Export"),
    "exportTip": tr_noop("Export a picture, an animation, a page or a table"),
    "download": tr_noop("Download"),
    "stepRange": tr_noop("Steps {first} to {last}"),
    "fromStep": tr_noop("From step"),
    "toStep": tr_noop("To step"),
    "everyStop": tr_noop("HTML has the whole walkthrough"),
    "exportProgress": tr_noop("Export's progress"),
    "badRange": tr_noop("Choose steps from 1 to {count}, the lower one first."),
    "tooManySteps": tr_noop(
        "{format} takes up to {limit} steps. Choose fewer, or step by repeat or instruction."
    ),
    "working": tr_noop("Working…"),
    "waiting": tr_noop("Waiting for Python."),
    "downloaded": tr_noop("{name} is in your downloads."),
    # An exported page
    "notInFile": tr_noop("Not in this file"),
    "needsPython": tr_noop(
        "Following a cell or a tile needs Python. Open this program with ex.explore."
    ),
}


def player_labels() -> dict[str, str]:
    """Each label in the language in use, with its holes left open."""
    labels = {key: _with_open_holes(message_id) for key, message_id in _LABELS.items()}
    return labels | {by: str(label) for by, label in GRANULARITY_LABELS.items()}


def _with_open_holes(message_id: str) -> str:
    holes = (hole for _, hole, _, _ in Formatter().parse(message_id) if hole)
    return str(Message(message_id, {hole: f"{{{hole}}}" for hole in holes}))
