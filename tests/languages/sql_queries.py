"""Random queries in SQLite's dialect, on the tables of `SCRIPT`."""

import re

SCRIPT = """
CREATE TABLE t (a INT, b REAL, c TEXT, "Due Date" TEXT, "current_date" TEXT, "left" INT,
                interval INT, qualify INT, doc TEXT);
INSERT INTO t VALUES (1, 7.5, 'Ab', '2024-03-05 10:11:12.5', 'x', 0, 3, 1, '{"k": [1, 2]}'),
                     (0, -2.5, '7', '1999-12-31', NULL, 1, 0, 2, '{"k": {"m n": 3}}'),
                     (NULL, 2, ' a,b ', NULL, 'y', 2, NULL, 3, '[4, 5]'),
                     (2, NULL, NULL, '2024-01-31', 'z', NULL, 1, 0, NULL);
CREATE TABLE u (a INT, d TEXT);
INSERT INTO u VALUES (1, 'p'), (2, 'Q'), (5, NULL);
"""

_RULES = {
    "atom": (
        """a;b;c;t.a;"Due Date";[due date];`Due Date`;"current_date";"left";interval;qualify;0;1;2;
        7.5;.5;1e2;3.;0x10;NULL;TRUE;false;'';'a';'A%';'7';'it''s';'a"b\\';'2024-03-05';x'41'"""
    ),
    "operator": (
        """+;-;*;/;%;||;&;|;<<;>>;=;==;!=;<>;<;<=;>;>=;AND;or;IS;IS NOT;IS DISTINCT FROM;
        IS NOT DISTINCT FROM;LIKE;NOT LIKE;GLOB;NOT GLOB"""
    ),
    "type": (
        """INT;integer;BIGINT;UNSIGNED BIG INT;REAL;FLOAT;DOUBLE PRECISION;NUMERIC;DECIMAL(5, 2);
        BOOLEAN;DATE;DATETIME;TIME;TEXT;VARCHAR(3);STRING;BLOB;BINARY;JSON;POINT"""
    ),
    "of1": (
        """abs;length;lower;upper;trim;ltrim;rtrim;hex;quote;typeof;unicode;char;round;sign;ceil;
        ceiling;floor;trunc;sqrt;exp;ln;log;log2;log10;date;time;datetime;julianday;unixepoch;
        likely;json_quote;json_array;json_valid;concat;printf;degrees"""
    ),
    "of2": (
        """mod;pow;power;log;atan2;round;ifnull;nullif;coalesce;max;min;instr;substr;substring;
        trim;ltrim;rtrim;like;glob;concat;concat_ws;printf;format;date;strftime;json_array"""
    ),
    "of3": "substr;replace;iif;coalesce;max;concat_ws;printf;char",
    "aggregate": "count;sum;total;avg;min;max;group_concat;json_group_array",
    "path": """'$';'$.k';'$.k[0]';'$.k[#-1]';'$[1]';'$.k."m n"';'k';0""",
    "comparison": "=;<;!=;IS;IS NOT;NOT GLOB;AND",
    "not": ";NOT",
    "e": (
        """<atom>;<atom>;(<e>);<e> <operator> <e>;<e> <operator> <e>;<e> <operator> <e>;- <e>;
        + <e>;~ <e>;NOT <e>;(<e> ISNULL);(<e> NOTNULL);(<e> NOT NULL);<e> IS <not> NULL;
        (<e> <not> IN (<e>, <e>));<atom> <not> IN (1, 2) = <atom>;(<e> <not> IN ());
        <atom> <operator> <atom> <not> IN (0, 1) <comparison> <atom>;
        (<e> <not> IN (SELECT a FROM u));<e> <not> BETWEEN <atom> AND <e>;
        (<atom> <not> LIKE <atom> ESCAPE '!');<e> COLLATE NOCASE;CAST(<e> AS <type>);<of1>(<e>);
        <of2>(<e>, <e>);<of3>(<e>, <e>, <e>);CASE <e> WHEN <e> THEN <e> END;
        CASE WHEN <e> THEN <e> ELSE <e> END;strftime('%Y %j %f %s', <e>);date(<e>, '+1 month');
        (doc -> <path>);(doc ->> <path>);json_extract(doc, <path>);(SELECT max(d) FROM u);
        <not> EXISTS (SELECT 1 FROM u WHERE u.a = t.a);((<e>, <e>) = (1, 2))"""
    ),
    "order": ";ASC;DESC;NULLS FIRST;NULLS LAST;DESC NULLS FIRST;DESC NULLS LAST;ASC NULLS FIRST",
    "limit": ";LIMIT 2;LIMIT 1, 2;LIMIT 2 OFFSET 1;LIMIT -1 OFFSET 1;LIMIT 0",
    "frame": (
        """;ROWS 1 PRECEDING;ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING;RANGE CURRENT ROW;
        GROUPS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING EXCLUDE TIES;ROWS UNBOUNDED PRECEDING"""
    ),
    "join": (
        """, u;JOIN u;CROSS JOIN u;NATURAL JOIN u;JOIN u USING (a);LEFT OUTER JOIN u ON u.a = t.a;
        INNER JOIN u ON u.a > t.a;NATURAL LEFT JOIN u;FULL JOIN u USING (a)"""
    ),
    "query": (
        """SELECT <e> FROM t;select distinct <e> AS 'x y', <e> z from t -- why;
        SELECT ALL b FROM t WHERE <e>;
        SELECT b FROM t ORDER BY coalesce(<e>, NULL) <order>, qualify <limit>;
        SELECT <aggregate>(<e>), <aggregate>(DISTINCT <e>) FROM t GROUP BY a > 0 HAVING <e>;
        SELECT <aggregate>(<e>) FILTER (WHERE <e>), group_concat(c, '-' ORDER BY b <order>) FROM t;
        SELECT <aggregate>(<e>) OVER (PARTITION BY a > 0 ORDER BY b <order> <frame>) FROM t;
        SELECT rank() OVER w, lag(<e>, 1) OVER w FROM t WINDOW w AS (ORDER BY b <order>);
        SELECT c, d FROM t <join> ORDER BY 1, 2;
        WITH w(x) AS (SELECT <e> FROM t) SELECT x FROM w;
        SELECT <e> FROM t UNION ALL SELECT a FROM u EXCEPT SELECT 1 ORDER BY 1 <order> <limit>;
        WITH n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT i FROM n;
        SELECT value FROM t, json_each(t.doc) WHERE t.b > 0;
        SELECT * FROM (SELECT <e> FROM t ORDER BY qualify <limit>)"""
    ),
}


def random_query(random, rule="query", depth=4):
    choices = _RULES["atom" if rule == "e" and depth <= 0 else rule].split(";")
    choice = random.choice(choices).strip()
    return re.sub(r"<(\w+)>", lambda name: random_query(random, name[1], depth - 1), choice)
