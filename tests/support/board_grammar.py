"""Forms for boards and sets that come from a state, which the compiler keeps in words. See `grammar` for the syntax."""

LEAVES = {"six": "z6", "line": "s8", "square": "g3", "mask": "spots", "cell": "z6[0]; 0; -3; b", "mark": "'x'; s8[1]"}

FORMS = {
    "int": """
        $cell; $six.count($int); $line.count($mark); len($mask); $bool; $int + $int; sum(r * c for r, c in $mask)
        {'x': 1, 'o': -1}.get($mark, 0); (4, 0, 2, 9)[$cell]; weighed(z6); weighed($six); len(free(z6))
    """,
    "cell": "$six[$int % 6]; -$cell; 1 - $cell; $cell if $test else $cell; max($six); $int",
    "mark": "$line[$int % 8]; $square[$int % 3][$int % -3]; {'x': 'o', 'o': 'x', '.': '.'}[$mark]; '.'",
    "six": """
        $six[::-1]; tuple(-i for i in $six); min($six, $six); $six if $test else $six; tuple(sorted($six))
        z6[:b] + ($cell,) + z6[b + 1 :] if b >= 0 else z6; (*z6[: m % 6], $cell, *z6[m % 6 + 1 :]); z6[1:] + ($cell,)
        tuple(changed($six, $int % 6, $cell)); z6[: n % 5] + ($cell, $cell) + z6[n % 5 + 2 :]
    """,
    "line": """
        $line[::-1]; max($line, $line); $line if $test else $line; s8[: m % 8] + $mark + s8[m % 8 + 1 :]
        ''.join(changed($line, $int % -8, $mark)); ''.join($square[0] + $square[2]) + s8[:2]
    """,
    "square": """
        $square[::-1]; tuple(zip(*$square)); min($square, $square, $square); $square if $test else $square
        tuple(changed($square, $int % 3, tuple(changed($square[$int % 3], $int % 3, $mark))))
    """,
    "mask": """
        $mask | $mask; $mask & $mask; $mask - $mask; $mask ^ $mask; $mask - {($int, $int)}; $mask if $test else $mask
        $mask | {($int % 3 + 0, $int % 5 + 0)}; frozenset((c, r) for r, c in $mask); frozenset({(0, 0), (2, 3)})
    """,
    "bool": """
        $six < $six; $line >= $line; $square > $square; $square == $square; $mark in $line; $int in $six
        ($int, $int) in $mask; $mask <= $mask; $mask == $mask; $mask.isdisjoint($mask); $int in $SET
        not [i for i in $six if $test@i]; len([i for i, j in $mask if $test@ij]) > 0; bool(free(z6))
    """,
    "test": "$bool; $bool; $cell; $mask",
    "statement": """
        $INT = $int; $LIST = list($six); $LIST = free(z6); $LIST.append($cell)
        if $LIST: $LIST[$int % len($LIST)] = $cell
        $LIST = [ord(i) for i in $line]; $LIST = [r * 9 + c for r, c in sorted($mask)]; $SET.add($int * 9)
        $GRID = [[ord(i) for i in row] for row in $square]; $SET.discard($int * 9)
    """,
    "compound": """
        if $test:
        |     $block
        | else:
        |     $block
        for i in $six:
        |     $loop@i
        for i, j in sorted($mask):
        |     $loop@ij
    """,
}
