package procport;

import com.palantir.javaformat.java.Formatter;
import com.palantir.javaformat.java.FormatterException;
import com.palantir.javaformat.java.JavaFormatterOptions;
import java.util.Map;
import java.util.stream.Collectors;

final class SourceFormatter {
    private static final Formatter FORMATTER = Formatter.createFormatter(JavaFormatterOptions.builder()
            .style(JavaFormatterOptions.Style.PALANTIR)
            .build());

    private SourceFormatter() {}

    static Map<String, String> format(Map<String, String> files) {
        return files.entrySet().parallelStream()
                .collect(Collectors.toMap(Map.Entry::getKey, file -> format(file.getValue())));
    }

    private static String format(String source) {
        try {
            return FORMATTER.formatSourceAndFixImports(source);
        } catch (FormatterException | RuntimeException | StackOverflowError unreadable) {
            // The compiler says what is wrong, and where.
            return source;
        }
    }
}
