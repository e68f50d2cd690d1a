package procport.support;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The number at the start of a text, as the server reads it.
 *
 * @param digits the number, or null if the text starts with none
 * @param rest what follows it
 */
record NumberText(String digits, String rest) {

    private static final String NUMBER = "([+-]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d+)?)";
    private static final Pattern FRACTIONAL = Pattern.compile("\\s*" + NUMBER);
    private static final Pattern ROUNDED = Pattern.compile("[ \\t]*" + NUMBER + "(?:[eE][+-]?(?!\\d))?");
    private static final Pattern WHOLE = Pattern.compile("[ \\t]*([+-]?\\d+)");
    private static final Pattern SPACE = Pattern.compile("\\s*");

    /** Beyond this power of ten a DOUBLE is written with an exponent. */
    private static final int PLAIN_DIGITS = 15;

    private static final int DOUBLE_WIDTH = 22;
    private static final int FLOAT_WIDTH = 12;
    private static final int FLOAT_DIGITS = 6;

    static NumberText fractional(String text) {
        return read(FRACTIONAL, text);
    }

    /** As an integer variable reads it: with its fraction, which is then rounded. */
    static NumberText rounded(String text) {
        return read(ROUNDED, text);
    }

    static NumberText whole(String text) {
        return read(WHOLE, text);
    }

    boolean isClean() {
        return digits != null && SPACE.matcher(rest).matches();
    }

    double toDouble() {
        return digits == null ? 0 : Double.parseDouble(digits);
    }

    /** An absurd exponent is capped, so that it costs no time. */
    BigDecimal toDecimal() {
        double size = Math.abs(toDouble());
        if (size == 0) {
            return BigDecimal.ZERO;
        }
        return Double.isInfinite(size)
                ? BigDecimal.valueOf(Math.copySign(Double.MAX_VALUE, toDouble()))
                : new BigDecimal(digits);
    }

    /** The fewest digits that read back as this value. Double.toString sometimes gives more before Java 19. */
    static BigDecimal shortest(double value) {
        for (int digits = 1; ; digits++) {
            BigDecimal candidate = significant(value, digits);
            if (candidate.doubleValue() == value) {
                return candidate;
            }
        }
    }

    static String write(double value) {
        return write(value, DOUBLE_WIDTH);
    }

    static String write(float value) {
        return value == 0
                ? write(value, 2)
                : write(significant(value, FLOAT_DIGITS).doubleValue(), FLOAT_WIDTH);
    }

    /** With an exponent or fewer digits where that is needed to fit. The text is longer only if nothing fits. */
    static String write(double value, int width) {
        if (value == 0) {
            return Math.copySign(1, value) < 0 ? "-0" : "0";
        }
        int room = Math.max(width - (value < 0 ? 1 : 0), 1);
        BigDecimal exact = shortest(value);
        BigDecimal digits = exact.precision() > room ? significant(value, room) : exact;
        int point = digits.precision() - digits.scale();
        boolean plain = digits.toPlainString().length() <= width
                ? point > -PLAIN_DIGITS && (point <= PLAIN_DIGITS || digits.scale() > 0)
                : point >= -2 && point <= room;
        String text = write(digits, plain);
        if (!plain && digits.precision() > 1 && ("0.e" + (point - 1)).length() > room) {
            return text;
        }
        for (int count = digits.precision() - 1; text.length() > width && count > 0; count--) {
            text = write(significant(value, count), plain);
        }
        return plain && point <= 0 && text.length() > width ? "0" : text;
    }

    private static String write(BigDecimal value, boolean plain) {
        int exponent = value.precision() - value.scale() - 1;
        return plain
                ? value.toPlainString()
                : value.scaleByPowerOfTen(-exponent).toPlainString() + "e" + exponent;
    }

    private static BigDecimal significant(double value, int digits) {
        return new BigDecimal(value)
                .round(new MathContext(digits, RoundingMode.HALF_EVEN))
                .stripTrailingZeros();
    }

    private static NumberText read(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        return matcher.lookingAt()
                ? new NumberText(matcher.group(1), text.substring(matcher.end()))
                : new NumberText(null, text);
    }
}
