-- The list of items in one cell of text.

-- name: split
list_filter(string_split({text}, {separator}), lambda cell: cell <> '')

-- name: quoted
-- The pattern of a name in quotes with no escapes, as it stands within a literal.
(''[^''\\]+''|"[^"\\]+")

-- name: written
-- The commonest forms have fast ways: lists with no escapes, lists with no quotes, JSON and NumPy's.
list_transform([{text}], lambda written: CASE
    WHEN regexp_full_match(written, '\[{quoted}(, ?{quoted})*\]') THEN written::VARCHAR[]
    WHEN regexp_full_match(written, '[\[{{][^''"\\\[\]{{}}]*[\]}}]')
        AND NOT regexp_matches(written, 'NULL|null|None|nan\b|NaN|\.[0.]|np\.|^\[[\d.\s]*\]$')
        THEN list_filter(string_split(written[2:-2], {separator}), lambda cell: cell <> '')
    WHEN regexp_full_match(written, 'c\({quoted}(, ?{quoted})*\)') THEN ('[' || written[3:-2] || ']')::VARCHAR[]
    WHEN regexp_full_match(written, '[({{]({quoted}|\w+)(, ?({quoted}|\w+))*[)}}]')
        AND NOT regexp_matches(written, 'NULL|null|None|nan\b|NaN')
        THEN ('[' || written[2:-2] || ']')::VARCHAR[]
    WHEN regexp_full_match(written, '\["([^"\\]|\\.)+"(, ?"([^"\\]|\\.)+")*\]') AND json_valid(written)
        THEN json_extract_string(written, '$[*]')
    WHEN regexp_full_match(written, '\[''[^''\\\s][^''\\]*''(\n? ''[^''\\\s][^''\\]*'')*\]')
        THEN string_split(replace(written[3:-3], '''' || chr(10), ''''), ''' ''')
    WHEN regexp_full_match(written, {list}) THEN {any_list}
    WHEN written IS NULL OR written IN ({no_value}) THEN []
    WHEN {is_of_r} AND NOT prefix(written, 'c(') THEN [trim(written, '"')]
    ELSE error(json_object('cell_fault', 'no_whole_list', 'cell', written))
END)[1]

-- name: any_list
-- Take off the brackets, cut the rest into elements, and read each. NumPy prints numbers as [1 2].
list_filter(list_transform(
    if(
        regexp_full_match(written, '\[[\d.\s]*\]'),
        regexp_extract_all(written, '[\d.]+'),
        list_transform(
            regexp_extract_all(
                regexp_replace(written, '(?s)^(?:character\(0\)|(?:frozen)?set\(.?(.*?).?\)|c?.(.*).)$', '\1\2') || {separator},
                {element}
            ),
            lambda piece: trim(regexp_replace(piece, {element}, '\1\2'))
        )
    ),
    lambda element: CASE
        WHEN regexp_full_match(element, '(?s)".*"|''.*''') THEN if(contains(element, '\'), {unescaped}, element[2:-2])
        WHEN regexp_matches(element, '^(\(?["'']|\.\.\.(\s|$)|[\[{{]([^\]}}]*|.*[\]}}])$)')
            THEN error(json_object('cell_fault', 'no_plain_list', 'cell', written, 'element', element))
        WHEN element IN ('NULL', 'null', 'None', 'nan', 'NaN') OR ({is_of_r} AND element = 'NA') THEN NULL
        ELSE regexp_replace(element, '^(?:np\.\w+\()?(-?\d+)(?:\.0?\)?|\))$', '\1')
    END
), lambda item: item <> '')

-- name: unescaped
-- The escapes of Python, JSON, R and PostgreSQL. JSON writes some characters as two \u in a row.
array_to_string(list_transform(
    regexp_extract_all(element[2:-2], '(?s)(\\u[[:xdigit:]]{4})+|\\x[[:xdigit:]]{2}|\\U[[:xdigit:]]{8}|\\.|[^\\]+'),
    lambda part: CASE
        WHEN NOT prefix(part, '\') THEN part
        WHEN regexp_matches(part, '^\\(u.|[bfnrt])') THEN ('"' || part || '"')::JSON ->> '$'
        WHEN length(part) > 2 THEN chr(('0x' || part[3:])::INTEGER)
        ELSE part[2]
    END
), '')
