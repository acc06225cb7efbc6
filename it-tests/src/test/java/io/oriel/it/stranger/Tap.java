package io.oriel.it.stranger;

import io.oriel.JobOptions;
import io.oriel.spi.Link;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.TransportProvider;
import io.oriel.spi.UnavailableException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.function.BiFunction;

/** Another transport under the name "tapped", whose links pass through a test's hands. */
public record Tap(TransportProvider below, BiFunction<Integer, Link, Link> wrap)
    implements TransportProvider {
  public JobOptions options() {
    return JobOptions.defaults().with(this).withTransport(name());
  }

  @Override
  public String name() {
    return "tapped";
  }

  @Override
  public Transport open(TransportContext context) throws UnavailableException {
    Transport transport = below.open(context);
    InvocationHandler handler =
        (_, method, arguments) -> {
          try {
            Object result = method.invoke(transport, arguments);
            return result instanceof Link link ? wrap.apply((Integer) arguments[0], link) : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    Class<?>[] types = {Transport.class};
    return (Transport) Proxy.newProxyInstance(Tap.class.getClassLoader(), types, handler);
  }
}
