package procport.support;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.temporal.Temporal;

/** Conversions to MySQL's numeric types, with the rounding and the errors of strict mode. NULL stays NULL. */
public final class Casts {

    private static final BigDecimal MAX_UNSIGNED = new BigDecimal("18446744073709551615");

    private static final double DECIMAL_LIMIT = 1e81;

    private Casts() {}

    public static Integer toTinyint(Object value) {
        return value == null ? null : (int) integer(value, Byte.MIN_VALUE, Byte.MAX_VALUE);
    }

    public static Integer toSmallint(Object value) {
        return value == null ? null : (int) integer(value, Short.MIN_VALUE, Short.MAX_VALUE);
    }

    public static Integer toMediumint(Object value) {
        return value == null ? null : (int) integer(value, -8_388_608, 8_388_607);
    }

    public static Integer toInt(Object value) {
        return value == null ? null : (int) integer(value, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    public static Long toBigint(Object value) {
        return value == null ? null : integer(value, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    public static Integer toUnsignedTinyint(Object value) {
        return value == null ? null : (int) integer(value, 0, 255);
    }

    public static Integer toUnsignedSmallint(Object value) {
        return value == null ? null : (int) integer(value, 0, 65_535);
    }

    public static Integer toUnsignedMediumint(Object value) {
        return value == null ? null : (int) integer(value, 0, 16_777_215);
    }

    public static Long toUnsignedInt(Object value) {
        return value == null ? null : integer(value, 0, 4_294_967_295L);
    }

    public static Long toUnsignedBigint(Object value) {
        return value == null ? null : unsignedLong(integer(value, BigDecimal.ZERO, MAX_UNSIGNED));
    }

    /** One or two digits stand for a year from 1970 to 2069. */
    public static Integer toYear(Object value) {
        if (value == null) {
            return null;
        }
        int year = (int) integer(withoutBinaryFraction(value), 0, 2155);
        if (year == 0 && !(value instanceof String text && text.length() != 4)) {
            return 0;
        }
        if (year >= 100 && year <= 1900) {
            throw outOfRange();
        }
        return year < 100 ? DateText.withCentury(year) : year;
    }

    /** BIT(bits). A driver may hand over such a value as bytes. */
    public static Long toBit(Object value, int bits) {
        if (value == null) {
            return null;
        }
        BigInteger number = value instanceof byte[] bytes
                ? new BigInteger(1, bytes)
                : whole(asNumber(withoutBinaryFraction(value))).toBigInteger();
        if (value instanceof BigDecimal exact && exact.signum() < 0) {
            throw outOfRange();
        }
        if ((number.signum() < 0 ? Long.SIZE : number.bitLength()) > bits) {
            throw TextCasts.tooLong();
        }
        return unsignedLong(new BigDecimal(number));
    }

    /** The value as a condition: any number but zero is true. */
    public static Boolean toBoolean(Object value) {
        return value == null ? null : asNumber(value).doubleValue() != 0;
    }

    /** DECIMAL(precision, scale): halves round away from zero, and a value that does not fit is an error. */
    public static BigDecimal decimal(Object value, int precision, int scale) {
        if (value == null) {
            return null;
        }
        BigDecimal rounded = toDecimal(value).setScale(scale, RoundingMode.HALF_UP);
        if (rounded.precision() > precision) {
            throw outOfRange();
        }
        return rounded;
    }

    /** The value with the digits that it has. */
    public static BigDecimal toDecimal(Object value) {
        Object plain = numberOrText(value);
        if (plain instanceof String text) {
            NumberText number = NumberText.fractional(text);
            if (!number.isClean() || Double.isInfinite(number.toDouble())) {
                throw incorrect("decimal", text);
            }
            return number.toDecimal();
        }
        if (plain == null || plain instanceof BigDecimal) {
            return (BigDecimal) plain;
        }
        Number number = (Number) plain;
        return isApproximate(number)
                ? NumberText.shortest(number.doubleValue())
                : BigDecimal.valueOf(number.longValue());
    }

    public static Double toDouble(Object value) {
        Object plain = numberOrText(value);
        if (!(plain instanceof String text)) {
            return plain == null ? null : ((Number) plain).doubleValue();
        }
        NumberText number = NumberText.fractional(text);
        if (Double.isInfinite(number.toDouble())) {
            throw outOfRange();
        }
        if (!number.isClean()) {
            throw dataTruncated();
        }
        return number.toDouble();
    }

    /** DOUBLE(precision, scale). */
    public static Double toDouble(Object value, int precision, int scale) {
        if (value == null) {
            return null;
        }
        double number = toDouble(value);
        double unit = Math.pow(10, scale);
        double rounded = Math.floor(number) + Math.rint((number - Math.floor(number)) * unit) / unit;
        if (Math.abs(rounded) > Math.pow(10, precision - scale) - 1 / unit) {
            throw outOfRange();
        }
        return rounded;
    }

    public static Float toFloat(Object value) {
        if (value == null) {
            return null;
        }
        double number = toDouble(value);
        if (Math.abs(number) > Float.MAX_VALUE) {
            throw outOfRange();
        }
        return (float) number;
    }

    /** FLOAT(precision, scale). */
    public static Float toFloat(Object value, int precision, int scale) {
        return toFloat(toDouble(value, precision, scale));
    }

    /** The check of an UNSIGNED decimal or floating-point type, which comes before any rounding. */
    public static <T> T notNegative(T value) {
        if (value != null && leadingNumber(value) < 0) {
            throw outOfRange();
        }
        return value;
    }

    /** A text as an operand of arithmetic, where a blank counts as zero. */
    public static Double asDouble(Object value) {
        return asDouble(value, 0);
    }

    /** In a VARCHAR variable the server overlooks exactly this many bytes after the number, as in "10kg". */
    public static Double asDouble(Object value, int overlookedBytes) {
        if (!(numberOrText(value) instanceof String text)) {
            return toDouble(value);
        }
        NumberText number = NumberText.fractional(text);
        boolean readable =
                number.isClean() || Texts.rtrim(text).isEmpty() || Texts.byteLength(number.rest()) == overlookedBytes;
        if (Double.isInfinite(number.toDouble()) || !readable) {
            throw truncated("DOUBLE", text);
        }
        return number.toDouble();
    }

    /** The number that a text starts with, or 0: how the server reads it where it only warns. */
    public static Double leadingNumber(Object value) {
        if (numberOrText(value) instanceof String text) {
            return Math.max(
                    -Double.MAX_VALUE, Math.min(NumberText.fractional(text).toDouble(), Double.MAX_VALUE));
        }
        return toDouble(value);
    }

    /** CAST(value AS SIGNED). Unlike an assignment, it takes no text with a fraction. */
    public static Long castSigned(Object value) {
        return value == null ? null : castWhole(value).longValue();
    }

    /** CAST(value AS UNSIGNED). */
    public static Long castUnsigned(Object value) {
        if (value instanceof BigDecimal number && number.signum() > 0 && number.compareTo(MAX_UNSIGNED) <= 0) {
            return unsignedLong(whole(number));
        }
        return value == null ? null : unsignedLong(castWhole(value));
    }

    /** CAST(value AS DECIMAL(precision, scale)). */
    public static BigDecimal castDecimal(Object value, int precision, int scale) {
        if (value instanceof String text) {
            NumberText number = NumberText.fractional(text);
            if ((number.digits() != null && !number.isClean()) || Math.abs(number.toDouble()) >= DECIMAL_LIMIT) {
                throw truncated("DECIMAL", text);
            }
        }
        if (isApproximate(value) && Math.abs(toDouble(value)) >= DECIMAL_LIMIT) {
            throw truncated("DECIMAL", Texts.text(value));
        }
        return decimal(value, precision, scale);
    }

    /** A number, or a String for text and bytes. A date counts as the number that its digits spell. */
    static Object numberOrText(Object value) {
        Object plain = DateText.modern(value);
        if (plain instanceof Boolean flag) {
            return flag ? 1 : 0;
        }
        if (plain instanceof BigInteger whole) {
            return new BigDecimal(whole);
        }
        if (plain instanceof Temporal) {
            return new BigDecimal(Texts.text(plain).replaceAll("[-: ]", ""));
        }
        return plain instanceof Number ? plain : Texts.text(plain);
    }

    static Number asNumber(Object value) {
        Object plain = numberOrText(value);
        return plain instanceof String ? asDouble(plain) : (Number) plain;
    }

    static boolean isApproximate(Object value) {
        return value instanceof Double || value instanceof Float;
    }

    /** Halves of a DOUBLE round to the even neighbour, and those of a DECIMAL away from zero. */
    static BigDecimal whole(Number value) {
        return isApproximate(value)
                ? new BigDecimal(Math.rint(value.doubleValue()))
                : toDecimal(value).setScale(0, RoundingMode.HALF_UP);
    }

    /** A function's count or position. Anything larger than an int has the same effect as the largest. */
    static int count(Number value) {
        return (int) Math.max(whole(value).doubleValue(), -Integer.MAX_VALUE);
    }

    static RoutineException truncated(String type, String text) {
        return new RoutineException("22007", 1292, "Truncated incorrect " + type + " value: '" + text + "'");
    }

    /** An error whose SQLSTATE is that of a warning, so a SQLEXCEPTION handler does not catch it. */
    static RoutineException dataTruncated() {
        return new RoutineException("01000", 1265, "Data truncated");
    }

    /** Not a RoutineException: the server would have gone on, so no handler may swallow it. */
    static UnsupportedOperationException beyondJava(Object value) {
        return new UnsupportedOperationException(
                "MySQL's value " + value + " does not fit the Java type that stands for it");
    }

    /** YEAR and BIT cut a DOUBLE's fraction off, where other types round it. */
    private static Object withoutBinaryFraction(Object value) {
        return isApproximate(value) && toDouble(value) >= 0 ? Math.floor(toDouble(value)) : value;
    }

    private static BigDecimal castWhole(Object value) {
        Object plain = numberOrText(value);
        if (!(plain instanceof String text)) {
            BigDecimal whole = whole((Number) plain);
            if (whole.toBigInteger().bitLength() >= Long.SIZE) {
                throw truncated(plain instanceof BigDecimal ? "DECIMAL" : "INTEGER", Texts.text(plain));
            }
            return whole;
        }
        NumberText number = NumberText.whole(text);
        BigDecimal whole = number.toDecimal();
        if (!number.isClean()
                || whole.compareTo(MAX_UNSIGNED) > 0
                || whole.compareTo(BigDecimal.valueOf(Long.MIN_VALUE)) < 0) {
            throw truncated("INTEGER", text);
        }
        return whole;
    }

    private static long unsignedLong(BigDecimal whole) {
        if (whole.signum() < 0 || whole.toBigInteger().bitLength() >= Long.SIZE) {
            throw beyondJava(whole + " as BIGINT UNSIGNED");
        }
        return whole.longValue();
    }

    private static long integer(Object value, long min, long max) {
        return integer(value, BigDecimal.valueOf(min), BigDecimal.valueOf(max)).longValue();
    }

    private static BigDecimal integer(Object value, BigDecimal min, BigDecimal max) {
        Object plain = numberOrText(value);
        NumberText read = plain instanceof String text ? NumberText.rounded(text) : null;
        BigDecimal whole = whole(read == null ? (Number) plain : read.toDecimal());
        boolean negativeForUnsigned = min.signum() == 0 && plain instanceof BigDecimal exact && exact.signum() < 0;
        if (negativeForUnsigned || whole.compareTo(min) < 0 || whole.compareTo(max) > 0) {
            throw outOfRange();
        }
        if (read != null && !read.isClean()) {
            throw read.digits() == null ? incorrect("integer", read.rest()) : dataTruncated();
        }
        return whole;
    }

    private static RoutineException incorrect(String type, String text) {
        return new RoutineException("HY000", 1366, "Incorrect " + type + " value: '" + text + "'");
    }

    private static RoutineException outOfRange() {
        return new RoutineException("22003", 1264, "Out of range value");
    }
}
