package procport.support;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;

/** Conversions to MySQL's text and binary types, with the errors of strict mode. NULL stays NULL. */
public final class TextCasts {

    private TextCasts() {}

    /** VARCHAR(length). Only white space may be cut off. */
    public static String varchar(Object value, int length) {
        String text = Texts.text(shortened(value, length));
        if (text == null) {
            return null;
        }
        String kept = Texts.left(text, length);
        if (!text.substring(kept.length()).matches("\\s*")) {
            throw tooLong();
        }
        return kept;
    }

    /** One VARCHAR copied straight into a shorter one, for which the server has another error. */
    public static String copyVarchar(String value, int length) {
        if (value != null && Texts.charLength(value) > length) {
            throw Casts.dataTruncated();
        }
        return value;
    }

    /** CHAR(length), which keeps no trailing spaces. */
    public static String fixedChar(Object value, int length) {
        return Texts.rtrim(varchar(value, length));
    }

    public static String toTinytext(Object value) {
        return withinBytes(Texts.text(value), 255);
    }

    public static String toText(Object value) {
        return withinBytes(Texts.text(value), 65_535);
    }

    /** CAST(value AS CHAR(length)). */
    public static String castChar(Object value, int length) {
        String text = Texts.text(value);
        if (text != null && Texts.charLength(text) > length) {
            throw Casts.truncated("CHAR(" + length + ")", text);
        }
        return text;
    }

    /** The ENUM label that the value spells, in any letter case, or whose position it gives. */
    public static String toEnum(Object value, String... labels) {
        if (value == null) {
            return null;
        }
        Object plain = Casts.numberOrText(value);
        if (plain instanceof String text) {
            int named = position(text, labels);
            if (named > 0) {
                return labels[named - 1];
            }
            plain = text.matches(" *\\+?\\d{1,5} *") ? Integer.parseInt(text.strip()) : -1;
            if (plain.equals(0)) {
                return "";
            }
        }
        long position = ((Number) plain).longValue();
        if (position < 1 || position > labels.length) {
            throw Casts.dataTruncated();
        }
        return labels[(int) position - 1];
    }

    /** The SET labels that the value lists or has the bits of, in their declared order. */
    public static String toSet(Object value, String... labels) {
        if (value == null) {
            return null;
        }
        String text = Texts.text(value instanceof Number number ? number.longValue() : value);
        long members = 0;
        for (String item : text.isEmpty() ? new String[0] : text.split(",", -1)) {
            int position = position(item, labels);
            if (position == 0 && !(text.matches("\\+?\\d{1,18}") && Long.parseLong(text) >> labels.length == 0)) {
                throw Casts.dataTruncated();
            }
            members |= position == 0 ? Long.parseLong(text) : 1L << (position - 1);
        }
        return BitSet.valueOf(new long[] {members}).stream()
                .mapToObj(index -> labels[index])
                .collect(Collectors.joining(","));
    }

    /** An ENUM as a number: its label's position, from 1. */
    public static Integer enumIndex(String value, String... labels) {
        return value == null ? null : List.of(labels).indexOf(value) + 1;
    }

    public static byte[] toBytes(Object value) {
        return value == null || value instanceof byte[]
                ? (byte[]) value
                : Texts.text(value).getBytes(StandardCharsets.UTF_8);
    }

    public static byte[] varbinary(Object value, int length) {
        byte[] bytes = toBytes(shortened(value, length));
        if (bytes != null && bytes.length > length) {
            throw tooLong();
        }
        return bytes;
    }

    /** As {@link #copyVarchar}. */
    public static byte[] copyVarbinary(byte[] value, int length) {
        if (value != null && value.length > length) {
            throw Casts.dataTruncated();
        }
        return value;
    }

    /** BINARY(length), which is filled up with zero bytes. */
    public static byte[] binary(Object value, int length) {
        return value == null ? null : Arrays.copyOf(varbinary(value, length), length);
    }

    /** From 1, or 0. The very spelling comes first, for labels that differ only in letter case. */
    private static int position(String text, String[] labels) {
        int exact = List.of(labels).indexOf(Texts.rtrim(text));
        for (int index = 0; exact < 0 && index < labels.length; index++) {
            if (Collation.AI_CI.compare(Texts.rtrim(text), labels[index]) == 0) {
                return index + 1;
            }
        }
        return exact + 1;
    }

    /** A FLOAT or DOUBLE loses digits of its fraction rather than fail. */
    private static Object shortened(Object value, int length) {
        return Casts.isApproximate(value) ? NumberText.write(Casts.toDouble(value), length) : value;
    }

    private static String withinBytes(String text, int limit) {
        if (text == null || toBytes(text).length <= limit) {
            return text;
        }
        return varchar(text, Texts.charLength(text) - (toBytes(text).length - limit));
    }

    static RoutineException tooLong() {
        return new RoutineException("22001", 1406, "Data too long");
    }
}
