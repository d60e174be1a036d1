package es.bsc.cepbatools.extrae;

import java.lang.management.ManagementFactory;

/** Extrae's class for a program's own events. Without tracerun its methods record nothing. */
public final class Wrapper {
    public static int EXTRAE_DISABLE_ALL_OPTIONS = 0, EXTRAE_CALLER_OPTION = 1, EXTRAE_HWC_OPTION = 2,
        EXTRAE_MPI_HWC_OPTION = 4, EXTRAE_MPI_OPTION = 8, EXTRAE_OMP_OPTION = 16, EXTRAE_OMP_HWC_OPTION = 32,
        EXTRAE_UF_HWC_OPTION = 64, EXTRAE_PTHREAD_OPTION = 128, EXTRAE_PTHREAD_HWC_OPTION = 256,
        EXTRAE_SAMPLING_OPTION = 512, EXTRAE_ENABLE_ALL_OPTIONS = 1023;

    private static final boolean TRACED = Native.isPresent();
    private static volatile int task = 0, tasks = 1;

    public static void Init() {
        if (TRACED) Native.initialise();
    }

    /** Recording ends with the process. */
    public static void Fini() {}

    public static void Shutdown() {
        if (TRACED) Native.setPaused(true);
    }

    public static void Restart() {
        if (TRACED) Native.setPaused(false);
    }

    public static void SetOptions(int options) {
        if (TRACED) Native.setOptions(options);
    }

    public static void Event(int type, long value) {
        if (TRACED) Native.event(type, value, false);
    }

    public static void Eventandcounters(int type, long value) {
        if (TRACED) Native.event(type, value, true);
    }

    public static void nEvent(int[] types, long[] values) {
        events(types, values, false);
    }

    public static void nEventandcounters(int[] types, long[] values) {
        events(types, values, true);
    }

    private static void events(int[] types, long[] values, boolean readsCounters) {
        if (TRACED && types != null && values != null)
            Native.events(Math.min(types.length, values.length), types, values, readsCounters);
    }

    public static void defineEventType(int type, String label, long[] values, String[] labels) {
        if (!TRACED) return;
        Native.label(type, label, false, 0, null);
        for (int i = 0; values != null && labels != null && i < Math.min(values.length, labels.length); i++)
            Native.label(type, label, true, values[i], labels[i]);
    }

    public static void Comm(boolean send, int tag, int size, int partner, long id) {
        if (TRACED) Native.communicate(send, tag, size, partner, id);
    }

    public static int GetPID() {
        return Integer.parseInt(ManagementFactory.getRuntimeMXBean().getName().split("@")[0]);
    }

    public static void SetTaskID(int id) {
        task = id;
        if (TRACED) Native.setTask(task, tasks);
    }

    public static void SetNumTasks(int count) {
        tasks = count;
        if (TRACED) Native.setTask(task, tasks);
    }

    public static int GetTaskID() {
        return task;
    }

    public static int GetNumTasks() {
        return tasks;
    }

    public static void resumeVirtualThread(long number) {
        if (TRACED) Native.resumeVirtualThread(number);
    }

    public static void suspendVirtualThread() {
        if (TRACED) Native.suspendVirtualThread();
    }

    /** The spelling is Extrae's. */
    public static void registerFunctionAddres(long address, String name, String file, int line) {
        if (TRACED) Native.nameFunction(address, name, file, line);
    }

    /** Enters the function, or with 0 leaves the innermost. */
    public static void functionEventFromAddress(long address) {
        if (TRACED) Native.enterFunction(address);
    }
}

/** The JVM finds these in the agent that tracerun adds. */
final class Native {
    static boolean isPresent() {
        try {
            check();
            return true;
        } catch (UnsatisfiedLinkError absent) {
            return false;
        }
    }

    static native void check();
    static native void initialise();
    static native void event(int type, long value, boolean readsCounters);
    static native void events(int count, int[] types, long[] values, boolean readsCounters);
    static native void label(int type, String typeLabel, boolean hasValue, long value, String valueLabel);
    static native void setOptions(int options);
    static native void setPaused(boolean isPaused);
    static native void communicate(boolean sends, int tag, int size, int partner, long id);
    static native void setTask(int number, int count);
    static native void resumeVirtualThread(long number);
    static native void suspendVirtualThread();
    static native void nameFunction(long address, String name, String file, int line);
    static native void enterFunction(long address);
}
