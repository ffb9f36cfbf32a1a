"""Forms for functions that make, share, change and copy objects. `grammar` explains how they are written."""

FIRST = "jar, jug, jars, rack = Jar(a, xs), Crock(b), [Jar(), Jar(1)], Rack(t)"
RESULT = (
    "return m, xs, ys, rows, list(rack), jar is jug, jar in jars, jar.items is None, "
    "[(each.count, each.lid, each.items) for each in (jar, jug, *jars)]"
)
LEAVES = {"jar": "jar; jar; jug; jug; jars[0]; jars[-1]; jars[b % len(jars)]; Jar(a)"}

PLAIN = {
    "jar": """
        Jar($int); Jar($int, $list); Crock($int, seal=2); TaggedCrock($int); Jar.holding($int); $jar.clone()
        copy.copy($jar); deepcopy($jar); deepcopy([$jar, $jar])[b % 2]; $jar if $test else $jar
        max(jars, key=lambda each: each.count)
    """,
    "int": """
        $jar.count; $jar.count; $jar.lid; $jar.double; $jar.put($int % 9); len($jar.items); $int + $int; rack[$int % 4]
        jars.count($jar); Purse($int, bonus=$int).coins; Gap($int % 5, $int).size; Sorted2($int, $int).high
        (Pin($int) + Pin($int)).x; sum(rack); Maybe($int % 3 + 1).n
    """,
    "test": """
        $int > $int; $jar is $jar; $jar != $jar; $jar in jars; isinstance($jar, Crock); Pin($int) == Pin($int)
        Purse($int, $list) == Purse($int, $list); $int in rack; Sieve($list); $jar.items
    """,
    "list": "$jar.items; $jar.items[:]; deepcopy($list); copy.copy($list); [$int]; deepcopy([$list] * 2)[0]",
    "statement": """
        jar = $jar; jug = $jar; jar, jug = jug, $jar; $jar.count = $int; $jar.count += $int; $jar.lid = $int
        $jar.items = $list; $jar.put($int); $jar.put($int); $LIST = $list; $INT = $int; pushed($LIST, $int)
        pushed(jars, $jar); jars[b % len(jars)] = $jar; jars = [$jar, $jar]; jars.reverse(); rack[b % 4] = $int
        jars = deepcopy(jars); jar, jug, xs = deepcopy((jar, jug, xs)); jar, jars = deepcopy([jar, jars])
        rows = deepcopy([$list, $list, xs]); pushed(rows[0] if rows else ys, $int); rack = deepcopy(rack)
        for each in jars: each.count += 1
    """,
    "compound": """
        if $test:
        |     $block
        if $test:
        |     $block
        | else:
        |     $block
        for i in v[:3]:
        |     $loop@i
        for j in (a, 1):
        |     $loop@j
        def helper(i):
        |     nonlocal m, n, xs, ys, rows, jar, jug, jars, rack
        |     $body@i
        |     return $jar@i
        | jar = helper($int)
    """,
}

TREACHEROUS = {
    "jar": "JAR; jar_of($int % 2); deepcopy(JAR); copy.copy(JAR); deepcopy(Shallow($int)); Forgetful($int)",
    "int": "$jar.first_count; $jar.remembered_count(); len({$jar, $jar}); sum($jar.put(1) for _ in f)",
    "test": "Lopsided($int) == Lopsided($int); any($jar.put(i) > 2 for i in f)",
    "list": "TWICE[0]; deepcopy(TWICE)[b % 2]; squares($int % 3)",
    "compound": """
        for i in f:
        |     $loop@i
        late = ($int@i for i in v) if a else iter(t)
        | $block
        | $LIST = list(late)
    """,
}
