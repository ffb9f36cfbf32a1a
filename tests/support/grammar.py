"""The forms from which `generated_functions` writes functions. To test a new construct, add a form for it.

Forms are separated by `;` or a new line, and a line that starts with `|` continues a statement. A form has holes:

    $int      any form of that kind, as listed below
    $int@ij   the same, which may also use the ints `i` and `j`
    $LIST     a variable of that kind, the same one throughout the form. $LIST2 is chosen apart from it.
    $block    a few statements. They are the body of a loop in $loop, and of a function in $body.

Forms use the parameters of `compiled_functions.ARGUMENTS` and the names of `case_scope`. Whatever could double a
value in each round of a loop is cut short, so that every function ends quickly.
"""

# Each function has these variables, and the list `rounds`, in which its `while` loops count.
VARIABLES = {"int": ("m", "n"), "list": ("xs", "ys"), "set": ("seen",), "dict": ("table",), "grid": ("rows",)}

# The forms with which an expression ends. They have no holes.
LEAVES = {
    "int": "a; b; a; b; 0; 1; -1; 2; 5; True; t[0]; t[-1]",
    "bool": "a > b; b < 0; a & 1 == 0; True",
    "float": "0.5; -1.25; a / 4; b * 0.1",
    "list": "list(v); list(t); [a, b]; [1, 0]; []",
    "tuple": "t; v; (1, 2)",
    "vector": "p",
    "text": "s; 'a'; 'b '",
    "set": "set(v); set(f); {a, 1}; set()",
    "dict": "{a: b}; dict(zip(t, v)); {}",
    "grid": "[[a], [b, 1]]; []",
    "record": "Vec(a, b); Vec(b)",
    "enum": "Side.RIGHT; Side(b % 2)",
    "optional": "None; a if b else None",
    "iterable": "t; v; range(3); p",
    "sequence": "t; v; list(v)",
    "test": "a > b; b; v",
    "bound": "None; a; b; 1; -2",
    "step": "2; 3; -1; -2; 1; b or 1",
    "odd": "Level.LOW; True; 1.0",
    "twin": "a > 0",
    "pmap": "board; board; CORNERS; pmap()",
    "side": "'x'; 'o'; c[0] or 'x'",
    "move": "('drop', a); ('pass',)",
    "function": "abs; affine(b); toolz.identity",
}

# These are meant to compile.
PLAIN = {
    "int": """
        $int + $int; $int - $int; $int * $int % 1009; $int // ($int or 3); $int % ($int or -4); $int // $step
        $int << ($int & 3); $int >> ($int & 7); $int & $int; $int | $int; $int ^ $int; ~($int + 0); -$int; abs($int)
        ord(chr($int % 26 + 97)); sorted(($int, $int))[0]; p.transform([$int % 5], lambda i: $int@i)[b]
        $int // $int; t[$int]; $bool; $bool + $bool
        $int and $int; $int or $int; $int if $test else $int; $optional or $int
        $int ** ($int & 3) % 1009; divmod($int, $step)[1]; $int.bit_length(); $int.bit_count(); math.gcd($int, $int)
        int($float); round($float); math.floor($float); Level($int % 2 + 1) * $int; $enum.value
        len($sequence); len($set); len($dict); len($text); len($grid); len(range($int % 9, $int % 9, $step))
        t[$int % 4]; p[$int % -5]; $sequence.count($int); $text.find($text); $text.count('a')
        sum($iterable); min($int, $int); max($int, $int, $int); min($iterable, default=$int)
        max($iterable, key=lambda i: $int@i, default=$int); next((i for i in $iterable if $test@i), $int)
        functools.reduce(lambda i, j: $int@ij % 97, $iterable, $int); (lambda i, j=$int: $int@ij)($int)
        sum(i for i in $set if i > b); min({i + 0 for i in $set}, default=$int)
        $dict.get($int, $int); Counter($iterable)[$int]; $record.x; $record.y; Spot($int, $int).total
        factorial($int % 4); remembered($int % 9); SECRETIVE.bonus($int)[1]; INNER.step($int)
        $function($int); toolz.pipe($int, $function, $function); memo_gap($int, $int); toolz.count($iterable)
        toolz.get($int, $sequence, $int); len($pmap); sum(i for i, mark in $pmap.items() if mark == $side)
        Counter($pmap.values())[$side]; piles[$int % 2, $int % 2]; int(str($int)); played($move)
        SPARSE.get($int, $int); MIRRORS.get($text, ('', $int))[1]; LEDGER[$int % 300][0]
        pushed($LIST, $int); $LIST.pop() if $LIST else 0; $DICT.pop($int, $int); $DICT.setdefault($int % 9, $int)
    """,
    "bool": """
        $int < $int; $int == $int; $int != $int; $int <= $int < $int; $int > $int != $int >= $int; not $test
        $int in $sequence; $int not in $set; $int in $dict; $int in range($int % 5, $int % 9, $step); $list in $grid
        $tuple < $tuple; $tuple >= $tuple; $tuple == $tuple; $list <= $list; $list > $list; $list == $list
        $text < $text; $text == $text; $text in $text; $text.startswith($text); $text.islower(); $vector == $vector
        $set <= $set; $set == $set; $set > $set; $set.isdisjoint($iterable); any(i > a for i in $set)
        any($test@i for i in $iterable); all($test@i for i in $iterable); $bool & $bool; $bool ^ $bool
        $optional is None; $optional == $optional; isinstance($optional, int); $enum is Side.LEFT; $enum == $enum
        $record == $record; Spot($int, $int) > Spot($int); $float < $int; $float == $float; c[$int % 3] == c[0]
        $int in $pmap; $pmap == $pmap; $pmap.get($int) == $side; $side in $pmap.values(); toolz.isdistinct($iterable)
        $text in LEXICON; $text in WORDS; $tuple in BOOK; $move == $move
        RANKS[$int % 3] >= RANKS[$int % 3]; (RANKS[$int % 3], $int) > (RANKS[$int % 3], $int)
    """,
    "float": """
        $int / ($int or 2); $float + $float; $float * $int; $float - $int; -$float; abs($float); round($float, 1)
        float($int); min($float, $float); math.sqrt(abs($int)); sum(i / 10 for i in $iterable) + 0.0
        $float if $test else $float; math.copysign($float, $int); math.tanh($float)
    """,
    "list": """
        [$int, $int]; [$int] * 3; list($iterable)[:8]; [$int@i for i in $iterable if $test@i][:8]
        [$int@ij for i in $sequence for j in $iterable@i][:8]; ($list + $list)[:8]; ($list * ($int % 3))[:8]
        $list[$bound:$bound]; $list[$bound:$bound:$step]; $list.copy(); $vector.tolist(); [*$iterable, $int][:8]
        sorted($sequence); sorted(i + 0 for i in $set); sorted($sequence, key=lambda i: $int@i, reverse=$bool)
        $LIST if $test else $list; $list or $list; $list and $list; list(ROWS[$int % 3]); squares($int % 4)[:]
        $GRID[$int % len($GRID)] if $GRID else []; max($grid, key=len, default=[]); sum($grid, [])[:8]
        [key for key, _ in Counter($iterable).most_common(2)]; [len(word) for word in $text.split(' ')]
        sorted($pmap); list(toolz.tail($int % 3, $sequence)); sum(toolz.groupby($function, $sequence).values(), [])[:8]
        [len(list(run)) * key for key, run in itertools.groupby($sequence)]
    """,
    "tuple": """
        ($int, $int); ($int,); (); tuple($iterable); $tuple + $tuple; $tuple[$bound:$bound]; $tuple[::$step]
        $tuple * ($int % 3); (*$iterable, $int); $tuple if $test else $tuple; $tuple or $tuple; min($tuple, $tuple)
        divmod($int, $step); tuple($record); max(zip($sequence, $sequence), default=())
    """,
    "vector": """
        p.set($int % 5, $int); p.set($int % -5, $int).set(0, $int); $vector.append($int); pvector($iterable)
        $vector[$bound:$bound]; $vector.extend($iterable); p.delete($int % 5); p.mset(0, $int, $int % 5, $int)
    """,
    "text": """
        $text + $text; $text[$bound:$bound]; $text[::-1]; $text * ($int % 3); $text.upper(); $text.strip()
        $text.replace('a', $text); ' '.join(sorted($text)); ''.join('ab'[i % 2] for i in $iterable)
        str($int); f'{$int}:{$bool}'; $pmap.get($int, $text); WORDS[$int % 99]
        c[$int % 3] or $text; $text if $test else $text; max($text, $text); $enum.name; $text.split('a')[-1]
    """,
    "set": """
        {i % 37 for i in $iterable}; {$int + 0, $int + 0}; {(i + a) % 8 for i in $set}; $set | $set; $set & $set
        $set - $set; $set ^ $set; $set.difference($iterable); $set.copy(); $SET if $test else $set
    """,
    "dict": """
        {$int: $int, $int: $int}; {1: 2, 0: 3}; {$int@i % 9: $int@i for i in $iterable}; dict(enumerate($sequence))
        dict(zip($sequence, $sequence)); dict.fromkeys($sequence, $int); $dict | $dict; {**$dict, $int: $int}
        toolz.valmap($function, $dict); toolz.keyfilter($function, $dict); toolz.assoc($dict, $int, $int)
        toolz.merge($dict, $dict); toolz.frequencies($sequence); toolz.reduceby($function, max, $sequence)
        $dict.copy(); dict(Counter($sequence)); $DICT if $test else $dict
    """,
    "grid": """
        [$list, $list]; [$list] * ($int % 3); [$list@i for i in $iterable][:4]; [list(row) for row in $grid]
        $grid[::-1]; ($grid + $grid)[:4]; [list(row) for row in zip(*$grid)]; sorted($grid); [$LIST, $LIST2]
        [list(two) for two in itertools.combinations($sequence[:3], 2)]
    """,
    "record": """
        Vec($int, $int); Vec(y=$int, x=$int); $record + $record; -$record; $record._replace(y=$int)
        $record if $test else $record; max($record, $record)
    """,
    "pmap": """
        $pmap.set($int % 8 - 3, $side); $pmap.discard($int); $pmap.update($pmap); $pmap if $test else $pmap
        $pmap.update({i % 5: $side for i in $sequence}); pmap({1 - i: mark for i, mark in $pmap.items()})
        pmap(toolz.keyfilter($function, $pmap))
    """,
    "move": "('drop', $int); ('slide', ($int, $int)); $move if $test else $move; [$move, $move, ('pass',)][$int % 3]",
    "function": """
        affine($int % 5); affine(shift=$int)(2); toolz.compose($function, $function); toolz.flip(operator.sub, $int)
        toolz.curry(lambda i, j: $int@ij)($int); toolz.compose_left(toolz.juxt($function, $function), max)
    """,
    "enum": "Side($int % 2); $enum if $test else $enum; list(Side)[$int % 2]",
    "optional": """
        $int; $int if $test else None; $dict.get($int); VIEW.get($int); next(iter($iterable), None)
        $optional or $optional; $optional and $int
    """,
    "iterable": """
        $sequence; $sequence; $dict; $dict.values(); deque($iterable); range($int % 7, $int % 7 - 2, $step)
        ($int@i for i in $iterable); (i for i in $iterable if $test@i); reversed($list); filter(None, $iterable)
        map(lambda i: $int@i, $iterable); map(operator.sub, $sequence, $iterable); evens($iterable)
        ($int@ij for i, j in enumerate($iterable, $int)); ($int@ij for i, j in zip($iterable, $sequence))
        ($int@ij for i, j in $dict.items()); ($int@ij for i, j in itertools.pairwise($iterable))
        ($int@ij for i, j in itertools.zip_longest($sequence, $sequence, fillvalue=1))
        ($int@ij for i, j in itertools.product($sequence[:2], $sequence[:3]))
        itertools.chain($iterable, $iterable); itertools.chain.from_iterable($grid); itertools.repeat($int, $int % 3)
        itertools.islice($iterable, $int % 3, None, 2); accumulate($iterable, max, initial=$int)
        toolz.pipe($iterable, tc.filter($function), tc.map($function)); toolz.take($int % 4, $iterable)
        map(sum, toolz.sliding_window(2, $tuple)); map(sum, toolz.partition_all($int % 3, $tuple)); toolz.unique($tuple)
        ($int@ij for i, j in zip(itertools.count($int), $sequence)); toolz.accumulate(min, $iterable)
        itertools.takewhile(lambda i: $test@i, $iterable); itertools.dropwhile(lambda i: $test@i, $iterable)
    """,
    "sequence": "$list; $list; $tuple; $tuple; $vector",
    "test": "$bool; $bool; $bool; $int; $optional; $list; $text; $set; $dict",
    "bound": "None; $int",
    "statement": """
        $INT = $int; $INT += $int; $INT ^= $int; $INT, $INT2 = $int, $int; $INT, *$LIST = [$int, *$sequence[:5]]
        $LIST = $list; $LIST, $LIST2 = $list, $LIST; $SET = $set; $DICT = $dict; $GRID = $grid
        $LIST.append($int); $LIST.extend($sequence[:3]); $LIST += $sequence[:2]; $LIST.insert($int, $int)
        $LIST.reverse(); $LIST.sort(); $LIST.sort(key=lambda i: (i + a) % 3, reverse=$bool); if $test: $LIST.clear()
        if $LIST: $LIST[-1] += $int; if $LIST: del $LIST[b % len($LIST)]; if 1 in $LIST: $LIST.remove(1)
        $LIST[$bound:$bound] = $sequence[:3]; del $LIST[$bound:$bound]; del $LIST[::$step]
        del $LIST[CUTS[$int % 3]]
        $DICT[$int] = $int; $DICT.update($dict); $DICT.pop($int, None)
        $SET.add($int + 0); $SET.discard($int); $SET |= $set; $SET -= $set; $SET ^= $set; $SET &= $set
        $GRID.append($list); $GRID.reverse(); if $GRID: $GRID[b % len($GRID)].append($int); if $GRID: $GRID[0] += [$int]
        for i in frozenset($set): $INT += i; for i in f: $SET.add(i % 5 + a)
    """,
    "compound": """
        if $test:
        |     $block
        if $test:
        |     $block
        | else:
        |     $block
        for i in itertools.islice($sequence, 4):
        |     $loop@i
        for j in tuple($iterable)[:4]:
        |     $loop@j
        | else:
        |     $block
        try:
        |     $block
        |     $INT = $sequence[$int] + validated($int)
        |     $block
        | except IndexError:
        |     $block
        | except (ValueError, ZeroDivisionError):
        |     $block
        | else:
        |     $block
        try:
        |     $LIST[$int] = $dict[$int] // $int
        | except Exception:
        |     $block
        while pushed(rounds, 0) < 6 and $test:
        |     $loop
        match $tuple:
        |     case (0 | 1, k, *_) if $bool@k:
        |         $block@k
        |     case (*_, k):
        |         $block@k
        match $optional:
        |     case None | 0:
        |         $block
        |     case int(k):
        |         $block@k
        def helper(i, j=$int):
        |     nonlocal m, n, xs, ys, seen, table, rows
        |     $body@ij
        |     return $int@ij
        | $INT += helper($int)
        def steps(i):
        |     nonlocal m, n, xs, ys, seen, table, rows
        |     yield i
        |     $body@i
        |     yield $int@i
        | for k in steps($int):
        |     $loop@k
    """,
}

# Functions of these alone have deep branches and loops, which often set a variable without reading it.
FLOW = {
    "statement": """
        $INT = b; $INT = 3; $INT = $int; $INT += 1; $INT, $INT2 = $INT2, a; $LIST = [a, $int]; $LIST = [5]
        $LIST = $LIST2; $LIST.append($int); $DICT = {b: $int}; $SET = {a}; if $test: return
    """,
    "compound": """
        for i in v:
        |     $loop@i
        for j in range(b):
        |     $loop@j
        | else:
        |     $block
        for k in (a, 1):
        |     $loop@k
        while pushed(rounds, 0) < 6:
        |     $loop
        if $test:
        |     $block
        | else:
        |     $block
    """,
}

# Native code could easily get these wrong. They may be refused or trap, but must never give a different result.
TREACHEROUS = {
    "int": """
        big * $int; big << $int % 40; 1 << $int % 70
        int($odd * $int); int($int + $odd); ($int * $odd > 1) + ($int > $odd); int(round($int * $odd, 1))
        math.floor($odd if $test else 1); int(abs($odd if $test else b)); int(max($odd, $int)); int(sum([$int, $odd]))
        max(($twin@i for i in $set), default=0); min($set, key=lambda i: $int@i, default=0); next(iter($set), 0)
        sum($int@i for i in $set); ($INT := $int); DOUBLING.get($int % 2, $int); LABELLED[$int % 2].label
        SEEDED($int % 5); LOSSY($int); memo_gap($int, y=$int); next(iter($pmap), 0); len($pmap.set($twin, $side))
        toolz.first(toolz.dissoc({**$dict, 99: 0}, $int)); toolz.last({i % 7: 0 for i in $set}); len(str($twin))
        min((HANDS[i % 3] for i in $set), default=Hand.ROCK).value; Misnamed(a, $int).count(a)
    """,
    "bool": """
        $odd == $int; $odd > $odd; RANKED[$int % 2] > RANKED[$int % 2]; FUSSY[$int % 2] != FUSSY[$int % 2]
        any($test@i for i in $set); isinstance($int, Even); $int in EVERYTHING
    """,
    "list": """
        list($set); [$int@i for i in $set]; sum(([i, $int] for i in $set), []); min(([i % 3] for i in $set), default=[])
        sorted($twin@i for i in $set); sorted($set, key=lambda i: $int@i); sorted({$twin@i for i in $set})
        [hand.value for hand in sorted(HANDS[i % 3] for i in $sequence)]; squares($int % 3)
    """,
    "set": "{$twin@i for i in $set}; {$twin, $int} & $set; $set & {$twin, $int}; $set | {$twin}; set($iterable)",
    "iterable": "$set; $pmap; dict($pmap); toolz.interpose($int, $LIST); tuple($set); STACK; reversed(STACK)",
    "odd": "WEIGHT; RATE; COUNT; CLOCK; BACKWARDS; ROUNDED; Sign.DOWN; Level.HIGH; Mask.ONE",
    "twin": "True if $int % 8 else 1; Level.LOW if $int % 8 else 1; $int % 2 if $test else $bool; $int % 8 > 2; $int",
    "statement": """
        $LIST.sort(key=$LIST.count); $LIST.sort(key=lambda i: i * len($LIST2)); $LIST.sort(key=lambda i: $int@i)
        $DICT[$int] = $DICT.pop($int, 0); $LIST.extend(i for i in $LIST2 if len($LIST) < 9); $SET.add($twin)
    """,
    "compound": """
        for i in $set:
        |     $loop@i
        for i in itertools.islice($LIST, 6):
        |     $LIST.insert($int@i, i) if $test@i else $LIST.pop()
        |     $loop@i
        for i, j in itertools.islice(zip($LIST, $LIST2), 6):
        |     $loop@ij
        for i in itertools.islice($DICT, 6):
        |     if $test@i: $DICT[$int@i] = $DICT.pop(i)
        |     $loop@i
        late = ($int@i for i in $iterable)
        | $block
        | $LIST = list(late)[:8]
    """,
}
