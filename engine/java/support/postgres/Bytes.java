package procport.support;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The functions of bytea. None changes an array that it is given, and NULL in gives NULL out. */
public final class Bytes {

    private static final int BASE64_LINE = 76;
    private static final String BLANKS = " \t\r\n";
    private static final Pattern ESCAPED = Pattern.compile("([^\\\\]+)|\\\\([0-3][0-7]{2})|\\\\(\\\\)|\\\\");

    private Bytes() {}

    public static Integer byteLength(byte[] bytes) {
        return bytes == null ? null : bytes.length;
    }

    public static byte[] concatBytes(byte[] a, byte[] b) {
        if (a == null || b == null) {
            return null;
        }
        byte[] joined = Arrays.copyOf(a, a.length + b.length);
        System.arraycopy(b, 0, joined, a.length, b.length);
        return joined;
    }

    /** Counts from 1. */
    public static byte[] substring(byte[] bytes, Integer from) {
        return bytes == null || from == null ? null : slice(bytes, from - 1L, bytes.length);
    }

    public static byte[] substring(byte[] bytes, Integer from, Integer count) {
        return bytes == null || from == null || count == null
                ? null
                : slice(bytes, from - 1L, Strings.end(from, count));
    }

    /** Counts from 0. */
    public static Integer getByte(byte[] bytes, Integer index) {
        return bytes == null || index == null ? null : Byte.toUnsignedInt(bytes[checked(index, bytes)]);
    }

    public static byte[] setByte(byte[] bytes, Integer index, Integer value) {
        if (bytes == null || index == null || value == null) {
            return null;
        }
        byte[] changed = bytes.clone();
        changed[checked(index, bytes)] = value.byteValue();
        return changed;
    }

    public static byte[] utf8(String text) {
        return text == null ? null : text.getBytes(StandardCharsets.UTF_8);
    }

    public static String encodeHex(byte[] bytes) {
        return bytes == null ? null : HexFormat.of().formatHex(bytes);
    }

    /** In lines of 76 characters. */
    public static String encodeBase64(byte[] bytes) {
        if (bytes == null) {
            return null;
        }
        return Base64.getEncoder().encodeToString(bytes).replaceAll("[^=]{" + BASE64_LINE + "}(?=.|$)", "$0\n");
    }

    public static byte[] decodeHex(String text) {
        if (text == null) {
            return null;
        }
        StringBuilder digits = new StringBuilder();
        for (int next : text.codePoints().toArray()) {
            if (HexFormat.isHexDigit(next)) {
                digits.appendCodePoint(next);
            } else if (digits.length() % 2 == 1 || BLANKS.indexOf(next) < 0) {
                throw Errors.invalidParameter("invalid hexadecimal digit: \"" + Character.toString(next) + "\"");
            }
        }
        if (digits.length() % 2 == 1) {
            throw Errors.invalidParameter("invalid hexadecimal data: odd number of digits");
        }
        return HexFormat.of().parseHex(digits);
    }

    public static byte[] decodeBase64(String text) {
        if (text == null) {
            return null;
        }
        String symbols = Strings.translate(text, BLANKS, "");
        for (int at = 0; at < symbols.length(); at++) {
            String symbol = Character.toString(symbols.codePointAt(at));
            if (symbol.equals("=") && at % 4 < 2 && symbols.indexOf('=') == at) {
                throw Errors.invalidParameter("unexpected \"=\" while decoding base64 sequence");
            }
            if (!symbol.matches("[A-Za-z0-9+/=]")) {
                throw Errors.invalidParameter("invalid symbol \"" + symbol + "\" found while decoding base64 sequence");
            }
        }
        if (symbols.length() % 4 != 0) {
            throw Errors.invalidParameter("invalid base64 end sequence");
        }
        return Base64.getDecoder().decode(symbols);
    }

    public static String md5(String text) {
        return md5(utf8(text));
    }

    public static String md5(byte[] bytes) {
        return encodeHex(digest("MD5", bytes));
    }

    public static byte[] sha256(byte[] bytes) {
        return digest("SHA-256", bytes);
    }

    public static byte[] sha512(byte[] bytes) {
        return digest("SHA-512", bytes);
    }

    /** Reads {@code \x4142}, or text with octal escapes. */
    static byte[] parse(String text) {
        if (text.startsWith("\\x")) {
            return decodeHex(text.substring(2));
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (Matcher part = ESCAPED.matcher(text); part.find(); ) {
            if (part.group(1) != null) {
                bytes.writeBytes(utf8(part.group(1)));
            } else if (part.group(2) != null) {
                bytes.write(Integer.parseInt(part.group(2), 8));
            } else if (part.group(3) != null) {
                bytes.write('\\');
            } else {
                throw new RoutineException("22P02", "invalid input syntax for type bytea");
            }
        }
        return bytes.toByteArray();
    }

    private static byte[] slice(byte[] bytes, long from, long to) {
        int start = (int) Math.max(0, Math.min(from, bytes.length));
        return Arrays.copyOfRange(bytes, start, (int) Math.max(start, Math.min(to, bytes.length)));
    }

    private static int checked(int index, byte[] bytes) {
        if (index < 0 || index >= bytes.length) {
            throw new RoutineException("2202E", "index " + index + " out of valid range, 0.." + (bytes.length - 1));
        }
        return index;
    }

    private static byte[] digest(String algorithm, byte[] bytes) {
        try {
            return bytes == null ? null : MessageDigest.getInstance(algorithm).digest(bytes);
        } catch (NoSuchAlgorithmException missing) {
            throw new IllegalStateException(missing);
        }
    }
}
