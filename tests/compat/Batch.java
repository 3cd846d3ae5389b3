import ca.pfv.spmf.gui.CommandProcessor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Runs many of SPMF's commands in one JVM. Each line of the file is ALGORITHM, IN, OUT and ARGS, with tabs between. */
public class Batch {
    public static void main(String[] arguments) throws Exception {
        for (String line : Files.readAllLines(Path.of(arguments[0]))) {
            String[] words = line.split("\t", -1);
            try {
                CommandProcessor.runAlgorithm(words[0], words[1], words[2], Arrays.copyOfRange(words, 3, words.length));
            } catch (Exception | StackOverflowError error) {
                Files.writeString(Path.of(words[2]), "crashes: " + error);
            }
        }
    }
}
