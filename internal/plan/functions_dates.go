package plan

// This file has the catalogue's entries for dates, timestamps and intervals.

import "github.com/wherefore-kernel/wherefore/internal/types"

var dateFunctions = []Function{
	{Name: "year", Shown: "extract;date_part;year", takes: datePart, Is: plain, Spark: "bigint(year(@1))"},
	{ // DuckDB counts the years before Christ upwards, where there is a time zone.
		Name: opYearOfEra, takes: datePart, Is: plain | Internal,
		DuckDB: "((abs(2 * year(@1) - 1) + 1) // 2)", Spark: "((abs(2L * year(@1) - 1) + 1) DIV 2)",
	},
	{Name: "isoyear", takes: datePart, Is: plain, Spark: "bigint(extract(YEAROFWEEK FROM @1))"},
	{
		Name: "yearweek", takes: datePart, Is: plain,
		Spark: "(extract(YEAROFWEEK FROM @1) * 100L + if(extract(YEAROFWEEK FROM @1) > 0, 1, -1) * weekofyear(@1))",
	},
	{Name: "quarter", takes: datePart, Is: plain, Spark: "bigint(quarter(@1))"},
	{Name: "month", takes: datePart, Is: plain, Spark: "bigint(month(@1))"},
	{Name: "week", Synonyms: "weekofyear", takes: datePart, Is: plain, Spark: "bigint(weekofyear(@1))"},
	{Name: "day", Synonyms: "dayofmonth", takes: datePart, Is: plain, Spark: "bigint(day(@1))"},
	{Name: "dayofweek", Synonyms: "weekday", takes: datePart, Is: plain, Spark: "(dayofweek(@1) - 1L)"},
	{Name: "isodow", takes: datePart, Is: plain, Spark: "(weekday(@1) + 1L)"},
	{Name: "dayofyear", takes: datePart, Is: plain, Spark: "bigint(dayofyear(@1))"},
	{Name: "hour", takes: datePart, Is: plain, Spark: "bigint(hour(@1))"},
	{Name: "minute", takes: datePart, Is: plain, Spark: "bigint(minute(@1))"},
	{Name: "second", takes: datePart, Is: plain, Spark: "bigint(second(@1))"},
	{Name: "epoch", takes: fixed(types.Float, types.Timestamp), Is: plain, Spark: "(unix_micros(@1) / 1e6D)"},
	{Name: "millisecond", takes: fixed(types.Int, types.Timestamp), Is: plain, Spark: "(pmod(unix_micros(@1), 60000000L) DIV 1000)"},
	{Name: "microsecond", takes: fixed(types.Int, types.Timestamp), Is: plain, Spark: "pmod(unix_micros(@1), 60000000L)"},
	{Name: "epoch_ms", takes: fixed(types.Int, types.Timestamp), Is: plain, Spark: "(unix_micros(@1) DIV 1000)"},
	{Name: "epoch_us", takes: fixed(types.Int, types.Timestamp), Is: plain, Spark: "unix_micros(@1)"},
	{
		Name: "make_timestamp_ms", takes: fixed(types.Timestamp, types.Int), Is: Strict,
		SparkOrNull: "timestamp_micros(try_multiply(@1, 1000L))", Fault: "concat(@1, ' is out of the range of timestamps')",
	},
	{Name: "dayname", takes: fixed(types.Text, types.Timestamp), Is: plain, Spark: "date_format(@1, 'EEEE')"},
	{Name: "monthname", takes: fixed(types.Text, types.Timestamp), Is: plain, Spark: "date_format(@1, 'MMMM')"},
	{Name: "last_day", takes: fixed(types.Date, types.Timestamp), Is: plain, Spark: "last_day(@1)"},
	{Name: "make_date", takes: fixed(types.Date, types.Int, types.Int, types.Int), Is: Strict},
	{Name: "date_trunc", Synonyms: "datetrunc", takes: fixed(types.Timestamp, types.Text, types.Timestamp), Is: plain | Recast},
	{Name: "date_diff", Synonyms: "datediff", takes: dateDifference, Is: plain},
	{Name: "strftime", takes: fixed(types.Text, types.Timestamp, types.Text), Is: plain}, // a bad format fails before any row is read
	{Name: "strptime", takes: fixed(types.Timestamp, types.Text, types.Text), Is: Strict | Recast},
	{Name: "try_strptime", takes: fixed(types.Timestamp, types.Text, types.Text), Is: plain | Recast},
	{Name: "to_timestamp", takes: fixed(types.Timestamp, types.Float), Is: Strict, DuckDB: "make_timestamp((@1 * 1e6)::BIGINT)"},
	period("to_years", "::INTEGER", "@1"), period("to_quarters", "::INTEGER", "0, @1 * 3"), period("to_months", "::INTEGER", "0, @1"),
	period("to_weeks", "::INTEGER", "0, 0, @1"), period("to_days", "::INTEGER", "0, 0, 0, @1"),
	period("to_hours", "", "0, 0, 0, 0, @1"), period("to_minutes", "", "0, 0, 0, 0, 0, @1"),
	{
		Name: "to_seconds", Shown: "INTERVAL", takes: fixed(types.Interval, types.Float), Is: Overflows | Strict,
		Spark: "make_interval(0, 0, 0, 0, 0, 0, CAST(rint(@1 * 1e6D) / 1e6D AS DECIMAL(18,6)))",
	},
}

const opYearOfEra Op = "year of the era"

// period is what the parser makes of INTERVAL. Of Spark's intervals only the old kind mixes months with days, as DuckDB's does.
func period(name, cast, parts string) Function {
	return Function{
		Name: Op(name), Shown: "INTERVAL", takes: fixed(types.Interval, types.Int), Is: Overflows | Strict,
		DuckDB: name + "(@1" + cast + ")", Spark: "make_interval(" + parts + ")",
	}
}
