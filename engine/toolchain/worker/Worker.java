package procport;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Answers each line of JSON on standard input with one on standard output. Only "practise" has no answer. */
public final class Worker {
    static final ObjectMapper JSON = new ObjectMapper();
    private static final PrintStream LOG = System.err;

    private final ProjectCompiler compiler;
    private final Exploration exploration = new Exploration();
    private final Bridge bridge = new Bridge();
    private final ToolCalls toolCalls = new ToolCalls();
    private final Stopwatch stopwatch = new Stopwatch();
    private final AtomicInteger waiting = new AtomicInteger();
    private Application application;
    private Path running;

    private Worker(String projectClassPath) throws IOException {
        compiler = new ProjectCompiler(projectClassPath);
    }

    public static void main(String[] args) throws IOException {
        PrintStream replies = System.out;
        // What a project prints in an endless loop must not fill the disk.
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        System.setOut(System.err);
        Worker worker = new Worker(args[0]);
        ExecutorService executor = Executors.newSingleThreadExecutor();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        // This thread only reads, so it sees the parent's end even while the project's code loops.
        requests.lines().forEach(line -> {
            worker.waiting.incrementAndGet();
            executor.execute(() -> worker.reply(line, replies));
        });
        Runtime.getRuntime().halt(0);
    }

    private void reply(String line, PrintStream replies) {
        byte[] reply;
        waiting.decrementAndGet();
        try {
            JsonNode request = JSON.readTree(line);
            if (request.get("action").asText().equals("practise")) {
                practise(request);
                return;
            }
            reply = JSON.writeValueAsBytes(Map.of("result", answer(request)));
        } catch (Throwable failure) {
            failure.printStackTrace(LOG);
            reply = JSON.createObjectNode()
                    .put("failure", Causes.root(failure).toString())
                    .toString()
                    .getBytes(StandardCharsets.UTF_8);
        }
        replies.writeBytes(reply);
        replies.write('\n');
        replies.flush();
    }

    /** Loads the formatter, the compiler and MyBatis while the parent is busy, and gives way to real work. */
    private void practise(JsonNode request) {
        try {
            SourceFormatter.format(files(request));
            if (waiting.get() == 0) {
                compiler.compile(files(request), Files.createDirectories(classes(request)), Set.of(), false);
            }
            if (waiting.get() == 0) {
                compiler.loadMappers(classes(request));
            }
        } catch (Throwable failure) {
            // A real request meets it again, and reports it.
            failure.printStackTrace(LOG);
        }
    }

    private Object answer(JsonNode request) throws Exception {
        String action = request.get("action").asText();
        return switch (action) {
            case "format" -> SourceFormatter.format(files(request));
            case "compile" -> {
                // A project may also be built here for another JVM.
                if (classes(request).equals(running)) {
                    closeApplication();
                }
                Set<String> trusted = JSON.convertValue(request.get("trusted"), new TypeReference<>() {});
                yield compiler.compile(files(request), classes(request), trusted, hasPlus(request));
            }
            case "mappers" -> compiler.loadMappers(classes(request));
            case "start" -> {
                closeApplication();
                running = classes(request);
                String[] packages = JSON.convertValue(request.get("packages"), String[].class);
                application = new Application(running, packages, request.get("connection"), hasPlus(request));
                yield true;
            }
            case "call" -> application.call(request);
            case "explore" -> exploration.run(application, request);
            case "bridge" -> bridge.run(request);
            case "sweep" -> StatementSweep.run(application, request);
            case "tool" -> toolCalls.call(application.started(), request);
            case "settle" -> toolCalls.settle(request.get("commits").asBoolean());
            case "connect" -> stopwatch.connect(request);
            case "time" -> stopwatch.time(application.started(), request);
            default -> throw new IllegalArgumentException("no such action: " + action);
        };
    }

    private void closeApplication() throws IOException {
        if (application != null) {
            application.close();
            application = null;
        }
    }

    private static Map<String, String> files(JsonNode request) {
        return JSON.convertValue(request.get("files"), new TypeReference<>() {});
    }

    private static boolean hasPlus(JsonNode request) {
        return request.path("plus").asBoolean();
    }

    private static Path classes(JsonNode request) {
        return Path.of(request.get("classes").asText());
    }
}
