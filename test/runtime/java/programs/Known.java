import es.bsc.cepbatools.extrae.Wrapper;
import java.util.concurrent.locks.LockSupport;

/** Does each thing a known number of times, and ends as its argument says. */
public class Known {
    static class Refusal extends RuntimeException {}

    static final Object lock = new Object();

    static void contend() {
        synchronized (lock) {
            Wrapper.Event(1000, 2);
        }
    }

    static void work() {
        try {
            for (int i = 0; i < 3; i++) Thread.sleep(1);
        } catch (InterruptedException unexpected) {
            throw new AssertionError();
        }
        LockSupport.parkNanos(1000);
    }

    public static void main(String[] arguments) throws Exception {
        Wrapper.Init();
        Wrapper.defineEventType(1000, "Phase", new long[] {1, 2}, new String[] {"first", "second"});
        Wrapper.Event(1000, 1);
        Wrapper.nEvent(new int[] {1001, 1002}, new long[] {5, 1L << 40});
        Wrapper.Shutdown();
        Wrapper.Event(1000, 1);
        Wrapper.Restart();

        Thread worker = new Thread(Known::work, "worker \ud83d\ude80"), rival = new Thread(Known::contend, "rival");
        synchronized (lock) {
            rival.start();
            while (rival.getState() != Thread.State.BLOCKED) Thread.yield();
            worker.start();
            worker.join();
        }
        rival.join();
        synchronized (lock) {
            lock.wait(1);
        }
        for (int i = 0; i < 4; i++) {
            try {
                throw new Refusal();
            } catch (Refusal expected) {
                Wrapper.Event(1003, 1);
            }
        }
        System.gc();
        System.gc();

        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook"), "hook"));
        Wrapper.Fini();
        if (arguments[0].equals("exit")) System.exit(3);
        if (arguments[0].equals("throw")) throw new IllegalStateException("meant");
    }
}
