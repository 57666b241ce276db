import { mount } from "svelte";
import "../lib/base.css";
import Window from "./Window.svelte";

mount(Window, { target: document.body });
