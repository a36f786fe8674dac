"""How a tool is declared, found and judged, and the one path by which it is called."""

from gofer.services.core.toolbox.journal import Journal
from gofer.services.core.toolbox.tool import Caller, Shape, Tool, tool, tools_of
from gofer.services.core.toolbox.toolbox import Toolbox

__all__ = ["Caller", "Journal", "Shape", "Tool", "Toolbox", "tool", "tools_of"]
