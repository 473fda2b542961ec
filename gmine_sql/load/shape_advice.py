"""Advice that several errors give: the options that load a shape of data."""

from gmine_sql.messages import Message

SURVEY = Message(
    'For a survey, whose answers become items such as smokes=no, pass {attributes="*"}.'
)
WIDE = Message("If several columns each hold an item, name them all with {items=}.")
LISTS_AS_TEXT = Message(
    "Name a column of text such as ['a', 'b'] or {{a,b}} with {items=}, in place of {item=}. In a "
    'file that has only this column and no header, pass {format="csv"}, {items=1} and '
    "{header=False}."
)
