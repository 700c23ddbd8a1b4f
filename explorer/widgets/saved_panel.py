"""What a trusted notebook shows of a panel once its kernel is gone.

JupyterLab then still prefers the widget to the picture that is saved with it, and shows an error.
So a second output holds the picture too. Its style sheet puts it in the place of a widget that
did not load. Everywhere else, it stays hidden.
"""

from html import escape
from string import Template

from IPython.display import display

from explorer.messages import tr
from explorer.render.browser import static_text
from explorer.render.scene import WIDTH


def display_fallback(png_base64: str, description: str) -> None:
    note = tr("This panel is not running. Run the cell again, after those above it.")
    html = Template(static_text("saved_panel.html")).substitute(
        note=escape(note), png=png_base64, width=WIDTH, description=escape(description)
    )
    # nbval passes over updates, so it can still check a notebook that was saved without this.
    display(display_id=True).update({"text/html": html}, raw=True)
