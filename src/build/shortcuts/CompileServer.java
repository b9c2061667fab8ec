import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** Runs javac on each line of arguments, and answers with a byte: 0 for success. */
public final class CompileServer {
  /** Well below javac's own stack, so that no source compiles only here. */
  private static final long STACK_BYTES = 256 << 10;

  private CompileServer() {}

  /** The argument names the file for javac's messages. */
  public static void main(String[] args) throws Exception {
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    answer(0);
    for (String line; (line = requests.readLine()) != null; ) {
      String[] words = line.split("\t");
      var messages = new StringWriter();
      var writer = new PrintWriter(messages);
      int[] status = {1};
      var thread = new Thread(null, () -> status[0] = javac.run(writer, writer, words), "javac", STACK_BYTES);
      thread.start();
      thread.join();
      Files.writeString(Path.of(args[0]), messages.toString());
      answer(status[0]);
    }
  }

  private static void answer(int status) {
    System.out.write(status);
    System.out.flush();
  }
}
