package procport.support;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.function.LongBinaryOperator;

/** MySQL's bit operators and number bases, which work on 64 unsigned bits. NULL in gives NULL out. */
public final class Bits {

    private static final BigInteger ALL_ONES =
            BigInteger.ONE.shiftLeft(Long.SIZE).subtract(BigInteger.ONE);

    private Bits() {}

    public static Long bitAnd(Number a, Number b) {
        return apply(a, b, (x, y) -> x & y);
    }

    public static Long bitOr(Number a, Number b) {
        return apply(a, b, (x, y) -> x | y);
    }

    public static Long bitXor(Number a, Number b) {
        return apply(a, b, (x, y) -> x ^ y);
    }

    public static Long shiftLeft(Number value, Number places) {
        return apply(value, places, (x, y) -> y < 0 || y >= Long.SIZE ? 0 : x << y);
    }

    public static Long shiftRight(Number value, Number places) {
        return apply(value, places, (x, y) -> y < 0 || y >= Long.SIZE ? 0 : x >>> y);
    }

    /** A BigDecimal, because the result is usually too large for a Long. */
    public static BigDecimal bitNot(Number value) {
        return value == null ? null : new BigDecimal(Long.toUnsignedString(~bits(value)));
    }

    /** CONV. It reads digits up to the first that the base lacks; a negative target base gives a signed result. */
    public static String conv(String digits, int fromBase, int toBase) {
        if (digits == null || digits.isEmpty()) {
            return null;
        }
        String text = digits.stripLeading();
        int start = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
        int end = start;
        while (end < text.length() && text.charAt(end) < 128 && Character.digit(text.charAt(end), fromBase) >= 0) {
            end++;
        }
        BigInteger value = end == start ? null : new BigInteger(text.substring(0, end), fromBase);
        if (value == null || value.abs().compareTo(ALL_ONES) > 0) {
            throw Casts.truncated("DECIMAL", digits);
        }
        String converted = toBase < 0
                ? Long.toString(value.longValue(), -toBase)
                : Long.toUnsignedString(value.longValue(), toBase);
        return converted.toUpperCase(Locale.ROOT);
    }

    private static Long apply(Number a, Number b, LongBinaryOperator operator) {
        if (a == null || b == null) {
            return null;
        }
        long result = operator.applyAsLong(bits(a), bits(b));
        if (result < 0) {
            throw Casts.beyondJava(Long.toUnsignedString(result));
        }
        return result;
    }

    private static long bits(Number value) {
        return Casts.whole(value).longValue();
    }
}
