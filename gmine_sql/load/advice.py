"""Advice that several errors give, on shapes of data that must be changed before loading."""

SURVEY = (
    "For a survey, make items such as smokes=no by loading the relation "
    "\"SELECT [UNPACK(alias(COLUMNS(*)) || '=' || COLUMNS(*))] AS items FROM survey\"."
)
WIDE = "If each cell of a row is an item, pass a list of rows, such as frame.values.tolist()."
LISTS_AS_TEXT = (
    "Text such as ['a', 'b'] or {a,b} must first become a list: load a relation such as "
    "\"SELECT ('[' || goods[2:-2] || ']')::VARCHAR[] AS items FROM sales\"."
)
