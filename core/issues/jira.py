"""Reads what is special in Jira's exports: the nested fields of its REST API, its documents and its comment cells."""

import re
from typing import Any

from core.errors import InputError
from core.formats.tables import Row, column_name

_API_ADDRESS = re.compile(r"(?P<site>https?://\S+?)/rest/api/\w+/issue/\w+")
_COMMENT_START = re.compile(r"\A[^;\n]{0,30}\d:\d\d[^;\n]{0,12};[^;\n]*;")  # "01/Jan/26 9:00 AM;user;"
_CODE_MARK = {"type": "code"}


def is_jira_issue(row: Row) -> bool:
    return isinstance(row.get("fields"), dict)


def flat_jira_issue(row: Row) -> Row:
    """Returns an issue of the REST API with its fields at the top, and with the URL of its page."""
    fields = {column_name(name): value for name, value in row["fields"].items()}
    address = _API_ADDRESS.fullmatch(str(row.get("self")))
    comments = fields.get("comment")
    return {
        "key": row.get("key") or row.get("id"),
        "url": f"{address['site']}/browse/{row['key']}" if address and row.get("key") else "",
        "summary": fields.get("summary"),
        "description": text_of(fields.get("description")),
        "created": fields.get("created"),
        "comments": comments.get("comments") if isinstance(comments, dict) else None,
    }


def without_date_and_author(comment_cell: str) -> str:
    return _COMMENT_START.sub("", comment_cell)


def text_of(value: Any) -> Any:
    """Returns a document in Atlassian's format, which version 3 of the API gives, as Markdown. Other values stay."""
    if not isinstance(value, dict):
        return value
    try:
        return _markdown(value).strip()
    except (AttributeError, TypeError, RecursionError) as error:
        raise InputError("One of its texts is an object, but no document in Jira's format.") from error


def _markdown(node: dict[str, Any]) -> str:
    attributes = node.get("attrs") or {}
    content = "".join(_markdown(child) for child in node.get("content") or ())
    match node.get("type"):
        case "text":
            text = str(node.get("text", ""))
            return f"`{text}`" if _CODE_MARK in (node.get("marks") or ()) else text
        case "hardBreak":
            return "\n"
        case "codeBlock":
            return f"```{attributes.get('language') or ''}\n{content}\n```\n\n"
        case "paragraph" | "heading":
            return f"{content}\n\n"
    # A mention or an emoji has only a text, and a link that is shown as a card has only its URL.
    return content or str(attributes.get("text") or attributes.get("url") or "")
