package procport.testing;

import java.util.List;

/** One call, with the rows that it starts from and what the original answered. */
public final class RecordedCase {

    private final String path;
    private final Section file;
    private final Section entry;

    RecordedCase(String path, Section file, Section entry) {
        this.path = path;
        this.file = file;
        this.entry = entry;
    }

    /** Statements that prepare each connection, such as the one that stops the clock. */
    List<String> session() {
        return file.texts("session");
    }

    /** Where the returned value holds each part of the answer. */
    Section answerShape() {
        return file.section("answer");
    }

    /** Statements that fill the tables. */
    List<String> given() {
        return entry.texts("given");
    }

    /** Calls that come first on the same connection, say to fill a temporary table. */
    List<Section> earlierCalls() {
        return entry.sections("before");
    }

    Section arguments() {
        return entry.section("arguments");
    }

    /** False where the original's answer depends on the day on which it runs. */
    boolean hasFixedAnswer() {
        return entry.get("expect") != Differences.VARIES;
    }

    Section expected() {
        return entry.section("expect");
    }

    String place() {
        return "Case " + this + " of " + path;
    }

    @Override
    public String toString() {
        return entry.text("name");
    }
}
