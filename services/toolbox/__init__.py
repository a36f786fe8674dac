"""The one door for tool calls, and how a tool is declared."""

from services.toolbox.journal import Journal
from services.toolbox.tool import Caller, Shape, Tool, tool, tools_of
from services.toolbox.toolbox import Toolbox

__all__ = ["Caller", "Journal", "Shape", "Tool", "Toolbox", "tool", "tools_of"]
