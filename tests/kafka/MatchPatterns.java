import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;

/**
 * Reads lines of a pattern and names, with tabs between and U+00B6 for a newline. For each it
 * prints what RE2/J finds wrong, or a digit for each name: 1 if it matches.
 */
public class MatchPatterns {
    public static void main(String[] arguments) {
        for (String line; (line = IO.readln()) != null; ) {
            var words = line.replace('\u00b6', '\n').split("\t", -1);
            try {
                var pattern = Pattern.compile(words[0]);
                var digits = new StringBuilder();
                for (int i = 1; i < words.length; i++) {
                    digits.append(pattern.matcher(words[i]).matches() ? '1' : '0');
                }
                IO.println(digits);
            } catch (PatternSyntaxException fault) {
                IO.println(fault.getDescription());
            } catch (StackOverflowError error) {
                IO.println("overflow");
            }
        }
    }
}
