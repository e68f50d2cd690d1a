package procport.support;

import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Makes text of values: printing, joining, formatting and quoting. */
public final class Texts {

    private static final Pattern SPECIFIER = Pattern.compile(
            "%%|%(?:(?<position>\\d+)\\$)?(?<left>-*)(?:(?<width>\\d+)|(?<star>\\*)(?:(?<from>\\d+)\\$)?)?(?<type>.?)",
            Pattern.DOTALL);
    private static final Set<String> KEYWORDS = Set.of(
            """
            all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both
            case cast char character check coalesce collate collation column concurrently constraint create cross
            current_catalog current_date current_role current_schema current_time current_timestamp current_user dec
            decimal default deferrable desc distinct do else end except exists extract false fetch float for foreign
            freeze from full grant greatest group grouping having ilike in initially inner inout int integer intersect
            interval into is isnull join json json_array json_arrayagg json_exists json_object json_objectagg
            json_query json_scalar json_serialize json_table json_value lateral leading least left like limit
            localtime localtimestamp merge_action national natural nchar none normalize not notnull null nullif
            numeric offset on only or order out outer overlaps overlay placing position precision primary real
            references returning right row select session_user setof similar smallint some substring symmetric
            system_user table tablesample then time timestamp to trailing treat trim true union unique user using
            values varchar variadic verbose when where window with xmlattributes xmlconcat xmlelement xmlexists
            xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable
            """
                    .split("\\s+"));

    private Texts() {}

    /** A value as the server prints it, such as {@code t} for true; null for NULL. */
    public static String output(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? "t" : "f";
        } else if (value instanceof BigDecimal number) {
            return number.toPlainString();
        } else if (value instanceof Double || value instanceof Float) {
            return NumberText.printFloat((Number) value);
        } else if (value instanceof Temporal time) {
            return DateText.print(time);
        } else if (value instanceof byte[] bytes) {
            return "\\x" + HexFormat.of().formatHex(bytes);
        } else if (value instanceof List<?> elements) {
            return Literals.joinArray(elements.stream().map(Texts::output).toList());
        } else if (value instanceof Composite row) {
            return Literals.joinRow(row.fields().stream().map(Texts::output).toList());
        }
        return value == null ? null : value.toString();
    }

    /** The {@code ||} operator: NULL if any part is. */
    public static String concatOrNull(Object... parts) {
        return Arrays.asList(parts).contains(null)
                ? null
                : Arrays.stream(parts).map(Casts::toText).collect(Collectors.joining());
    }

    /** Leaves out the parts that are NULL. */
    public static String concat(Object... parts) {
        return concatWs("", parts);
    }

    /** Leaves out the parts that are NULL, and their separators. */
    public static String concatWs(String separator, Object... parts) {
        if (separator == null) {
            return null;
        }
        return Arrays.stream(values(parts))
                .filter(Objects::nonNull)
                .map(Texts::output)
                .collect(Collectors.joining(separator));
    }

    /** The message of a RAISE: each {@code %} takes the next value. */
    public static String message(String pattern, Object... args) {
        Object[] values = values(args);
        StringBuilder text = new StringBuilder();
        int next = 0;
        for (int at = 0; at < pattern.length(); at++) {
            if (pattern.charAt(at) != '%') {
                text.append(pattern.charAt(at));
            } else if (pattern.startsWith("%%", at)) {
                text.append(pattern.charAt(++at));
            } else {
                text.append(Objects.toString(output(values[next++]), "<NULL>"));
            }
        }
        return text.toString();
    }

    /** The server's format(): {@code %s} for a value, {@code %I} for a name and {@code %L} for a literal. */
    public static String format(String pattern, Object... args) {
        if (pattern == null) {
            return null;
        }
        StringBuilder text = new StringBuilder();
        Matcher found = SPECIFIER.matcher(pattern);
        int next = 0;
        while (found.find()) {
            if (found.group().equals("%%")) {
                found.appendReplacement(text, "%");
                continue;
            }
            checkType(found.group("type"));
            int width = found.group("width") == null ? 0 : Integer.parseInt(found.group("width"));
            if (found.group("star") != null) {
                next = position(found.group("from"), next);
                width = Objects.requireNonNullElse(Casts.toInteger(argument(args, next++)), 0);
            }
            next = position(found.group("position"), next);
            String value = formatted(found.group("type"), output(argument(args, next++)));
            String padding = " ".repeat(Math.max(0, Math.abs(width) - Strings.length(value)));
            boolean isLeft = width < 0 || !found.group("left").isEmpty();
            found.appendReplacement(text, Matcher.quoteReplacement(isLeft ? value + padding : padding + value));
        }
        return found.appendTail(text).toString();
    }

    /** In double quotes, where the name needs them. */
    public static String quoteIdent(String name) {
        if (name == null || (name.matches("[a-z_][a-z0-9_]*") && !KEYWORDS.contains(name))) {
            return name;
        }
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String quoteLiteral(Object value) {
        if (value == null) {
            return null;
        }
        String text = Casts.toText(value);
        return (text.contains("\\") ? "E'" : "'") + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    public static String quoteNullable(Object value) {
        return value == null ? "NULL" : quoteLiteral(value);
    }

    /** Java passes a lone null as the array itself. */
    private static Object[] values(Object[] args) {
        return args == null ? new Object[1] : args;
    }

    private static void checkType(String type) {
        if (type.isEmpty()) {
            throw Errors.invalidParameter("unterminated format() type specifier");
        }
        if (!"sIL".contains(type)) {
            throw Errors.invalidParameter("unrecognized format() type specifier \"" + type + "\"");
        }
    }

    private static int position(String written, int next) {
        int index = written == null ? next : Integer.parseInt(written) - 1;
        if (index < 0) {
            throw Errors.invalidParameter("format specifies argument 0, but arguments are numbered from 1");
        }
        return index;
    }

    private static Object argument(Object[] args, int index) {
        if (index >= values(args).length) {
            throw Errors.invalidParameter("too few arguments for format()");
        }
        return values(args)[index];
    }

    private static String formatted(String type, String value) {
        if (type.equals("I") && value == null) {
            throw new RoutineException("22004", "null values cannot be formatted as an SQL identifier");
        }
        return switch (type) {
            case "I" -> quoteIdent(value);
            case "L" -> quoteNullable(value);
            default -> Objects.toString(value, "");
        };
    }
}
