package faults

// query is a correct query with slots, each a place where one kind of fault can go.
//
// A slot is «kind source: text». The source is the input attribute that the text names or is compared with. Slots that
// are spelt alike are one, and go wrong together; a number after the kind tells two apart.
type query struct {
	dataset string
	// steps is one text of SQL, or a table's name and then builder calls, each with | between its arguments.
	steps []string
}

func sql(dataset, text string) query { return query{dataset, []string{text}} }

func chain(dataset string, steps ...string) query { return query{dataset, steps} }

var corpus = []query{
	sql("TPC-H", `SELECT «key lineitem.l_returnflag: l_returnflag» AS flag, l_linestatus,
			sum(«argument lineitem.l_quantity: l_quantity») AS quantity,
			sum(l_extendedprice * (1 - «argument lineitem.l_discount: l_discount») * (1 + «argument lineitem.l_tax: l_tax»)) AS charge,
			count(*) AS lines
		FROM lineitem
		WHERE «tested lineitem.l_shipdate: l_shipdate» «comparison: <=» «constant lineitem.l_shipdate: DATE '1998-09-02'»
		GROUP BY «key lineitem.l_returnflag: l_returnflag», l_linestatus`),
	sql("TPC-H", `SELECT l_orderkey, sum(l_extendedprice * (1 - «argument lineitem.l_discount: l_discount»)) AS revenue, o_orderdate
		FROM customer, orders, lineitem
		WHERE «tested customer.c_mktsegment: c_mktsegment» = «constant customer.c_mktsegment: 'BUILDING'»
			AND c_custkey = «join orders.o_custkey: o_custkey» AND «join lineitem.l_orderkey: l_orderkey» = o_orderkey
			AND o_orderdate «comparison: <» «constant orders.o_orderdate: DATE '1995-03-15'»
			AND «tested lineitem.l_shipdate: l_shipdate» «comparison: >» «constant lineitem.l_shipdate: DATE '1995-03-15'»
			AND «extra orders.o_orderpriority: true»
		GROUP BY l_orderkey, o_orderdate ORDER BY revenue DESC, o_orderdate LIMIT «limit: 20»`),
	sql("TPC-H", `SELECT «key orders.o_orderpriority: o_orderpriority» AS priority, count(*) AS orders
		FROM orders
		WHERE o_orderdate >= «range: DATE '1993-07-01'» AND o_orderdate < «range: DATE '1993-07-01'» + INTERVAL 3 MONTH
			AND EXISTS (SELECT * FROM lineitem WHERE «join lineitem.l_orderkey: l_orderkey» = o_orderkey
				AND «tested lineitem.l_commitdate: l_commitdate» «comparison: <» l_receiptdate)
		GROUP BY «key orders.o_orderpriority: o_orderpriority»`),
	sql("TPC-H", `SELECT sum(«argument lineitem.l_extendedprice: l_extendedprice» * l_discount) AS revenue
		FROM lineitem
		WHERE l_shipdate >= «range: DATE '1994-01-01'» AND l_shipdate < «range: DATE '1994-01-01'» + INTERVAL 1 YEAR
			AND «tested lineitem.l_discount: l_discount» BETWEEN «range: 0.05» AND «range: 0.05» + 0.02
			AND l_quantity «comparison: <» «constant lineitem.l_quantity: 24» AND «extra lineitem.l_shipmode: true»`),
	sql("TPC-H", `SELECT c_custkey, «key customer.c_name: c_name» AS name, n_name,
			sum(l.l_extendedprice * (1 - «argument orders_nested.o_lineitems.l_discount: l.l_discount»)) AS revenue
		FROM customer, orders_nested, unnest(o_lineitems) AS items(l), nation
		WHERE c_custkey = o_custkey AND c_nationkey = «join nation.n_nationkey: n_nationkey»
			AND o_orderdate >= «range: DATE '1993-10-01'» AND o_orderdate < «range: DATE '1993-10-01'» + INTERVAL 3 MONTH
			AND «tested orders_nested.o_lineitems.l_returnflag: l.l_returnflag» = «constant lineitem.l_returnflag: 'R'»
		GROUP BY c_custkey, «key customer.c_name: c_name», n_name`),
	sql("TPC-H", `SELECT placed, count(*) AS customers
		FROM (SELECT c_custkey, count(o_orderkey) AS placed
			FROM customer «type: LEFT JOIN» orders ON c_custkey = «join orders.o_custkey: o_custkey»
				AND o_orderstatus <> «constant orders.o_orderstatus: 'P'»
			GROUP BY c_custkey)
		GROUP BY placed`),
	sql("TPC-H", `SELECT c_name, «projected customer.c_phone: c_phone» AS phone, c_acctbal
		FROM customer
		WHERE c_acctbal «comparison: >» «constant customer.c_acctbal: 5000»
			AND NOT EXISTS (SELECT * FROM orders WHERE «join orders.o_custkey: o_custkey» = c_custkey
				AND o_orderdate «comparison2: >=» DATE '1998-01-01')`),
	chain("TPC-H", "customer_nested", "Where|c_nationkey = «constant customer.c_nationkey: 7»", "«outer: ExplodeOuter»|c_orders|o",
		"Select|c_name|«projected customer_nested.c_orders.o_clerk: o.o_clerk» AS clerk|o.o_orderkey"),
	chain("TPC-H", "part", "Where|p_size BETWEEN «range: 10» AND «range: 10» + 5", "Where|«extra part.p_mfgr: true»",
		"Join|partsupp|p_partkey = «join partsupp.ps_partkey: ps_partkey»",
		"GroupBy|p_partkey|«key part.p_brand: p_brand» AS brand", "Agg|sum(«argument partsupp.ps_availqty: ps_availqty») AS stock",
		"Where|stock «comparison: >» 25000"),
	chain("TPC-H", "customer", "«type: LeftJoin»|orders|c_custkey = o_custkey AND o_totalprice > 350000", "Select|c_name|o_orderkey"),

	chain("DBLP", "dblp", "Where|«tested dblp.booktitle: booktitle» «comparison: =» «constant dblp.booktitle: 'Computer Vision, A Reference Guide'»",
		"Where|«extra dblp.mdate: true»", "«outer: ExplodeOuter»|author|a", "Select|«projected dblp.title: title» AS title|a.name"),
	chain("DBLP", "dblp", "Where|mdate «comparison: >» «constant dblp.mdate: DATE '2018-01-01'»", "Explode|author|a",
		"GroupBy|a.name|«key dblp.kind: kind» AS kind", "Agg|max(«argument dblp.title: title») AS last|count(*) AS entries"),
	chain("DBLP", "dblp", "Where|mdate BETWEEN «range: DATE '2019-01-01'» AND «range: DATE '2019-01-01'» + 30", "Explode|author|a",
		"Select|a.name|«projected dblp.title: title» AS title", "Nest|works|title", "OrderBy|name", "Limit|«limit: 30»"),
	sql("DBLP", `WITH written AS (SELECT key AS entry, a.name FROM dblp, unnest(author) AS people(a))
		SELECT title, name FROM dblp «type: LEFT JOIN» written ON «join dblp.key: key» = entry`),
	sql("DBLP", `SELECT title, a.name, «projected dblp.pages: pages» AS place
		FROM dblp «outer: LEFT JOIN» unnest(author) AS people(a) ON true WHERE «tested dblp.key: key» LIKE 'reference/vision/%'`),

	chain("tweets", "tweets", "Flatten|«flattened tweets.quoted_status: quoted_status»", "Where|text IS NOT NULL", "Select|id|text"),
	chain("tweets", "tweets", "Flatten|«flattened tweets.retweeted_status: retweeted_status»",
		"Where|«tested tweets.retweeted_status.retweet_count: retweet_count» «comparison: >» «constant tweets.retweet_count: 0»",
		"Select|id|«projected tweets.retweeted_status.user.screen_name: user.screen_name» AS author"),
	chain("tweets", "tweets", "Flatten|«flattened tweets.entities: entities»", "Explode|media|m", "Select|id|m.type"),
	chain("tweets", "tweets", "Explode|«exploded tweets.entities.user_mentions: entities.user_mentions»|m",
		"Select|id|m.id AS mentioned|m.indices[1] AS starts"),
	chain("tweets", "tweets", "«outer: ExplodeOuter»|«exploded tweets.entities.urls: entities.urls»|u", "Where|«extra tweets.truncated: true»",
		"Select|«projected tweets.id_str: id_str» AS tweet|u.indices[2] AS ends"),
	chain("tweets", "tweets", "Explode|«exploded tweets.entities.hashtags: entities.hashtags»|h", "Select|id|h.indices"),
	chain("tweets", "tweets", "Explode|entities.user_mentions|m", "GroupBy|«key tweets.entities.user_mentions.screen_name: m.screen_name» AS who",
		"Agg|count(*) AS times|max(«argument tweets.id: id») AS latest"),
	chain("tweets", "tweets", "Where|id «comparison: >=» «constant tweets.id: 867479301360205824»",
		"Select|id|«projected tweets.place.full_name: place.full_name» AS place", "OrderBy|id DESC", "Limit|«limit: 12»"),
	sql("tweets", `WITH earlier AS (SELECT id AS parent, text AS said FROM tweets)
		SELECT id, said FROM tweets «type: LEFT JOIN» earlier ON «join tweets.quoted_status_id: quoted_status_id» = parent`),
}
